import type { Command } from "commander";
import type { SpotsParameters } from "../../workflows/spots/options.js";
import type { AnalysisFlags } from "../analysis/analysis.js";
import { addAnalysisOptions, addSpotsOptions } from "../analysis/flags.js";

const NOTES = `
Without --sigma, it estimates the objects' size and chooses the rest from that.
It writes labels.tif, objects.csv, preview.png and run.json. Several images or
time points get a subfolder each, and one objects.csv for all.

Examples:
  voxkiln spots embryo.tif -o results
  voxkiln spots nuclei.tif --spacing 2,0.5,0.5 --diameter 9 -o results
  voxkiln spots plate/*.tif --channel 1 --sigma 1,2,2 --threshold 400 -o counts`;

export function addSpotsCommand(program: Command): void {
  const command = program.command("spots").description("find, outline and measure bright spots or nuclei");
  addAnalysisOptions(addSpotsOptions(command))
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
