import { type Command, Option } from "commander";
import type { SpotsParameters } from "../../workflows/spots/options.js";
import type { AnalysisFlags } from "../analysis/analysis.js";
import { UsageError } from "../failures.js";
import { addAnalysisOptions, parseDistances, parseLengths, parseRadii, parseThreshold } from "../flags.js";
import { addImageOptions } from "../image-flags.js";
import { addQueueOptions } from "../queue-flags.js";

const NOTES = `
Without --sigma, it estimates the objects' size and chooses the rest from that.
It writes labels.tif, objects.csv, preview.png and run.json. Several images or
time points get a subfolder each, and one objects.csv for all.

Examples:
  voxkiln spots embryo.tif -o results
  voxkiln spots nuclei.tif --spacing 2,0.5,0.5 --diameter 9 -o results
  voxkiln spots plate/*.tif --channel 1 --sigma 1,2,2 --threshold 400 -o counts`;

export function addSpotsCommand(program: Command): void {
  const command = program
    .command("spots")
    .description("find, outline and measure bright spots or nuclei")
    .option(
      "--diameter <length>",
      "the objects' size in physical units: one number, or z,y,x (default: estimated)",
      parseLengths,
    )
    .addOption(
      new Option(
        "--split <method>",
        "how touching objects are cut (default: by their size; intensity with --sigma)",
      ).choices(["intensity", "shape"]),
    )
    .option("--despike", "remove hot pixels before the blur (default: only with --split shape)")
    .option("--no-despike", "keep them")
    .option("--sigma <voxels>", "the blur: one number, or z,y,x (default: from the diameter)", parseDistances)
    .option(
      "--min-distance <voxels>",
      "the least distance between two peaks (default: from the diameter; 3 with --sigma alone)",
      parseDistances,
    )
    .option(
      "--threshold <level>",
      "objects lie above this after the blur: a number, otsu, or auto, which is otsu kept above the noise (default: auto)",
      parseThreshold,
    )
    .option(
      "--background <voxels>",
      "subtract what is wider than this radius: one number, or z,y,x (default: from the diameter, unless the threshold is a number)",
      parseRadii,
    )
    .option("--no-background", "subtract nothing");
  addQueueOptions(
    addImageOptions(addAnalysisOptions(command, "(default: 0, or a tenth of an object with --split shape)")),
  )
    .addHelpText("after", NOTES)
    .action(async (paths: string[]) => {
      const [{ analyseAll }, { spotsAnalysis }] = await Promise.all([
        import("../analysis/batch.js"),
        import("../analysis/spots.js"),
      ]);
      const flags = command.optsWithGlobals<AnalysisFlags & SpotsParameters>();
      if (flags.split === "shape" && flags.minDistance !== undefined)
        throw new UsageError("--min-distance is for --split intensity. With --split shape, change --diameter.");
      await analyseAll(paths, flags, spotsAnalysis(flags));
    });
}
