import type { Command } from "commander";
import { UsageError } from "../failures.js";
import {
  deviceOption,
  forceOption,
  jsonOption,
  outputOption,
  parseDistance,
  parseDistances,
  parseIndex,
  parseThreshold,
} from "../flags.js";

const NOTES = `
It writes labels.tif, objects.csv, preview.png and run.json. With several
images, each gets a subfolder that is named after it.

Examples:
  voxkiln spots embryo.tif -o results
  voxkiln spots plate/*.tif --channel 1 --sigma 1,2,2 --threshold 400 -o counts`;

export function addSpotsCommand(program: Command): void {
  program
    .command("spots")
    .description("find, outline and measure bright spots or nuclei")
    .usage("<image...> -o <dir> [options]")
    .argument("<image...>", "2D or 3D images, as TIFF or .npy")
    .addOption(outputOption("the folder for the results").makeOptionMandatory())
    .option("--sigma <voxels>", "the blur: one number, or z,y,x (default: 2)", parseDistances)
    .option("--min-distance <voxels>", "the least distance between two peaks (default: 3)", parseDistance)
    .option(
      "--threshold <level>",
      "objects lie above this after the blur: a number, otsu, or auto, which is otsu kept above the noise (default: auto)",
      parseThreshold,
    )
    .option("--channel <index>", "the channel to use, counted from 0", parseIndex)
    .addOption(deviceOption())
    .addOption(forceOption())
    .addOption(jsonOption())
    .addHelpText("after", NOTES)
    .action(async (paths: string[], _, command: Command) => {
      if (paths.includes("")) throw new UsageError("the name of an image must not be empty.");
      const { runSpots } = await import("../spots/batch.js");
      await runSpots(paths, command.optsWithGlobals());
    });
}
