import type { Command } from "commander";
import { jsonOption, kindOption } from "../flags.js";
import { addImageOptions } from "../image-flags.js";
import type { InfoFlags } from "../info/info.js";

const NOTES = `
Of an image, only the header is read. A point cloud is read whole.
With --json, each file gets one line.

Examples:
  voxkiln info embryo.tif
  voxkiln info slices/ brain.nii.gz scan.laz --json`;

export function addInfoCommand(program: Command): void {
  const command = program
    .command("info")
    .description("say what images and point clouds hold")
    .usage("<file...> [options]")
    .argument("<file...>", "images, Zarr stores, folders of slices or point clouds")
    .addOption(kindOption())
    .addOption(jsonOption());
  addImageOptions(command)
    .addHelpText("after", NOTES)
    .action(async (paths: string[]) => {
      const { printInfo } = await import("../info/info.js");
      await printInfo(paths, command.optsWithGlobals<InfoFlags>());
    });
}
