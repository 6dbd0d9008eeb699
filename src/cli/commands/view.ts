import type { Command } from "commander";
import { parseIndex, parseName } from "../flag-values.js";
import { forceOption, jsonOption, outputOption } from "../flags.js";
import { addImageOptions } from "../image-flags.js";
import type { ViewFlags } from "../viewing.js";

const NOTES = `
The page is one HTML file that needs no network. An integer image with "labels",
"mask" or "segmentation" in its name is shown as labels.

Examples:
  voxkiln view results
  voxkiln view cells.tif --labels nuclei.tif -o cells.html
  voxkiln view scan.ply clean.ply`;

export function addViewCommand(program: Command): void {
  const append = (path: string, earlier: string[] = []): string[] => [...earlier, parseName(path)];
  const command = program
    .command("view")
    .description("look at images, results and point clouds in a browser")
    .usage("<file or result folder...> [options]")
    .argument("[source...]", "result folders, images, point clouds or an objects.csv", append)
    .option("--labels <file>", "show this image as labels, whatever its name; may be repeated", append)
    .option("--image <file>", "show this file as an image, whatever its name; may be repeated", append)
    .option("--time <index>", "the time point of a time series, counted from 0 (default: 0)", parseIndex)
    .addOption(outputOption("the page (default: a new NAME.html in the current folder)", "file"))
    .option("--no-open", "only write the page")
    .addOption(forceOption())
    .addOption(jsonOption());
  addImageOptions(command)
    .addHelpText("after", NOTES)
    .action(async (paths: string[] = []) => {
      const { viewFiles } = await import("../viewing.js");
      await viewFiles(paths, command.optsWithGlobals<ViewFlags>());
    });
}
