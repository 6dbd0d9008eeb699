import { type Command, Option } from "commander";
import type { ConvertFlags, RegionFlag } from "../convert/conversion.js";
import { parseIndex, parseLengths, parseName, parseUnit, parseWholeFrom, refuse } from "../flag-values.js";
import { encodingOption, forceOption, jsonOption, kindOption } from "../flags.js";
import { addImageOptions } from "../image-flags.js";

const NOTES = `
The name of <out> picks the format:
  images        .tif, .ome.tif, .zarr, .nii, .nii.gz or .npy
  point clouds  .ply, .pcd, .las, .xyz, .csv or .npy
An image is streamed, so it may be larger than memory. A warning names whatever
the format has no place for.

Examples:
  voxkiln convert slices/ stack.tif --spacing 2,0.5,0.5 --unit µm
  voxkiln convert embryo.tif embryo.ome.zarr
  voxkiln convert movie.tif crop.nii.gz --channel 1 --time 0 --region z=10:40,x=:256
  voxkiln convert scan.laz scan.ply --encoding ascii`;

export function addConvertCommand(program: Command): void {
  const forImages = [
    new Option("--channel <index>", "only this channel, counted from 0").argParser(parseIndex),
    new Option("--time <index>", "only this time point, counted from 0").argParser(parseIndex),
    new Option("--region <ranges>", "only these indices, such as z=10:20,y=:256; the end is left out").argParser(
      parseRegion,
    ),
    new Option("--spacing <z,y,x>", "the size of a voxel (default: the file's)").argParser(parseLengths),
    new Option("--unit <name>", "the unit of --spacing, such as µm (default: the file's)").argParser(parseUnit),
    new Option("--compression <name>", "TIFF: none or deflate; OME-Zarr: zstd or none (default: the first)"),
    new Option("--labels", "the values are labels, which a pyramid must not average"),
    new Option("--pyramid-levels <count>", "for OME-Zarr (default: down to 256 voxels a side)").argParser(
      parseWholeFrom(1),
    ),
    new Option("--ome-zarr-version <number>", "0.5, or 0.4 for older readers (default: 0.5)").choices(["0.4", "0.5"]),
  ];
  const command = program
    .command("convert")
    .description("write an image or a point cloud in another format")
    .usage("<in> <out> [options]")
    .argument("<in>", "an image, a Zarr store, a folder of slices or a point cloud", parseName)
    .argument("<out>", "the result", parseName)
    .addOption(kindOption())
    .addOption(forceOption())
    .addOption(jsonOption());
  for (const option of forImages) command.addOption(option.helpGroup("Images:"));
  addImageOptions(command)
    .addOption(encodingOption().helpGroup("Point clouds:"))
    .addHelpText("after", NOTES)
    .action(async (input: string, output: string) => {
      const { convertFile } = await import("../convert/convert.js");
      await convertFile(input, output, command.optsWithGlobals<ConvertFlags>());
    });
}

function parseRegion(text: string): RegionFlag {
  const region: RegionFlag = {};
  for (const part of text.toLowerCase().replace(/\s/g, "").split(",")) {
    const [, axis, start, end] = /^([tczyx])=(\d{0,15}):(\d{0,15})$/.exec(part) ?? [];
    if (!axis || axis in region) {
      refuse("name each axis once, with start:end, such as z=10:20,y=:256,x=100:");
    }
    region[axis] = { start: Number(start), end: end ? Number(end) : undefined };
  }
  return region;
}
