import type { Command } from "commander";
import type { AnalysisFlags } from "../analysis/analysis.js";
import type { SpotsParameters } from "../analysis/spots.js";
import { addAnalysisOptions, parseDistance, parseDistances, parseRadii, parseThreshold } from "../flags.js";

const NOTES = `
It writes labels.tif, objects.csv, preview.png and run.json. With several
images, each gets a subfolder that is named after it.

Examples:
  voxkiln spots embryo.tif -o results
  voxkiln spots plate/*.tif --channel 1 --sigma 1,2,2 --threshold 400 -o counts`;

export function addSpotsCommand(program: Command): void {
  const command = program
    .command("spots")
    .description("find, outline and measure bright spots or nuclei")
    .option("--sigma <voxels>", "the blur: one number, or z,y,x (default: 2)", parseDistances)
    .option("--min-distance <voxels>", "the least distance between two peaks (default: 3)", parseDistance)
    .option(
      "--threshold <level>",
      "objects lie above this after the blur: a number, otsu, or auto, which is otsu kept above the noise (default: auto)",
      parseThreshold,
    )
    .option(
      "--background <voxels>",
      "subtract what is wider than this radius: one number, or z,y,x (default: nothing)",
      parseRadii,
    );
  addAnalysisOptions(command, "(default: 0)")
    .addHelpText("after", NOTES)
    .action(async (paths: string[]) => {
      const [{ analyseAll }, { spotsAnalysis }] = await Promise.all([
        import("../analysis/batch.js"),
        import("../analysis/spots.js"),
      ]);
      const flags = command.optsWithGlobals<AnalysisFlags & SpotsParameters>();
      await analyseAll(paths, flags, spotsAnalysis(flags));
    });
}
