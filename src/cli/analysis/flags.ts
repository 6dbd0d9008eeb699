/** The flags of the commands that measure objects in images. */
import { type Command, Option } from "commander";
import { UsageError } from "../failures.js";
import {
  parseDistance,
  parseDistances,
  parseIndex,
  parseLengths,
  parseRadii,
  parseThreshold,
  parseUnit,
} from "../flag-values.js";
import { deviceOption, forceOption, jsonOption, memoryOption, outputOption } from "../flags.js";
import { addImageOptions } from "../image-flags.js";
import { addQueueOptions } from "../queue-flags.js";

export const IMAGE_KINDS = "TIFF, a folder of slices, OME-Zarr, NIfTI, .npy or raw";

export function addSpotsOptions(command: Command): Command {
  command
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
  return addSizeOptions(command, "0, or a tenth of an object with --split shape").hook("preAction", () => {
    const { split, minDistance } = command.opts();
    if (split === "shape" && minDistance !== undefined)
      throw new UsageError("--min-distance is for --split intensity. With --split shape, change --diameter.");
  });
}

export function addSizeOptions(command: Command, defaultLeast: string): Command {
  return command
    .option("--min-size <voxels>", `drop objects of fewer voxels (default: ${defaultLeast})`, parseDistance)
    .option("--max-size <voxels>", "drop objects of more voxels", parseDistance)
    .hook("preAction", () => {
      const { minSize = 0, maxSize = Infinity } = command.opts();
      if (minSize > maxSize) throw new UsageError("--min-size must not be above --max-size.");
    });
}

/** What picks one 2D or 3D image from a file, and calibrates it. */
export function addInputOptions(command: Command, defaultTime: string): Command {
  return command
    .option("--channel <index>", "the channel to use, counted from 0", parseIndex)
    .option("--time <index>", `one point of a time series, counted from 0 (default: ${defaultTime})`, parseIndex)
    .option("--spacing <z,y,x>", "the size of a voxel (default: the file's)", parseLengths)
    .option("--unit <name>", "the unit of --spacing, such as µm (default: the file's)", parseUnit)
    .hook("preAction", () => {
      const { unit, spacing } = command.opts();
      if (unit !== undefined && spacing === undefined) throw new UsageError("--unit needs --spacing.");
    });
}

/** What the commands that turn images into result folders share. */
export function addAnalysisOptions(command: Command): Command {
  const format = new Option("--format <name>", "labels.tif, or labels.ome.zarr with a pyramid (default: tiff)");
  const compression = new Option("--compression <name>", "of the labels (default: none for tiff, zstd for zarr)");
  addInputOptions(command, "all")
    .usage("<image...> -o <dir> [options]")
    .argument("<image...>", `2D or 3D images or time series: ${IMAGE_KINDS}`)
    .addOption(memoryOption("; a larger image is done in blocks"))
    .addOption(format.choices(["tiff", "zarr"]))
    .addOption(compression.choices(["none", "deflate", "zstd"]))
    .addOption(outputOption("the folder for the results").makeOptionMandatory())
    .addOption(deviceOption())
    .addOption(forceOption())
    .addOption(jsonOption());
  return addQueueOptions(addImageOptions(command));
}
