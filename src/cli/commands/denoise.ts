import { type Command, Option } from "commander";
import type { DenoiseFlags } from "../clouds/denoise.js";
import { parseDistance, parseName, parsePosition, parsePositive, parseWholeFrom } from "../flag-values.js";
import { deviceOption, encodingOption, forceOption, jsonOption, outputOption } from "../flags.js";

const NOTES = `
Lengths are in the units of the coordinates. Points keep their order and their
attributes. The steps run in this order: outliers, filter, voxels, normals.

Examples:
  voxkiln denoise scan.ply -o clean.ply --preview clean.png
  voxkiln denoise tile.laz -o tile.las --remove-outliers --voxel-size 0.1`;

export function addDenoiseCommand(program: Command): void {
  const outlierOption = (flags: string, description: string, parse: (text: string) => number): Option =>
    new Option(flags, description).argParser(parse).implies({ removeOutliers: true });
  const command = program
    .command("denoise")
    .description("smooth a point cloud with the guided filter")
    .usage("<cloud> -o <file> [options]")
    .argument("<cloud>", "PLY, PCD, LAS, LAZ, XYZ, CSV or .npy", parseName)
    .option(
      "--radius <length>",
      "points within this distance are neighbours (default: 4 median spacings)",
      parsePositive,
    )
    .option(
      "--epsilon <area>",
      "more smooths more, and keeps fewer edges (default: 0.1 times the radius squared)",
      parsePositive,
    )
    .option("--iterations <count>", "passes of the filter, or 0 for none (default: 1)", parseWholeFrom(0))
    .option("--remove-outliers", "first drop points whose neighbours are unusually far away")
    .addOption(
      outlierOption(
        "--outlier-neighbors <count>",
        "the nearest points that judge one (default: 20), or with --outlier-radius the least that it needs (default: 2)",
        parseWholeFrom(1),
      ),
    )
    .addOption(
      outlierOption("--outlier-std <ratio>", "how many standard deviations are unusual (default: 2)", parseDistance),
    )
    .addOption(
      outlierOption(
        "--outlier-radius <length>",
        "instead, drop points with too few others within this distance",
        parsePositive,
      ).conflicts("outlierStd"),
    )
    .option("--voxel-size <length>", "merge the points in each cube of this size", parsePositive)
    .option("--normals", "add normals and curvature, from the 30 nearest points")
    .addOption(
      new Option("--viewpoint <x,y,z>", "what the normals face (default: the scanner, or the sky for map coordinates)")
        .argParser(parsePosition)
        .implies({ normals: true }),
    )
    .option("--preview <png>", "write a picture of the cloud before and after", parseName)
    .addOption(outputOption("the result, as .ply, .pcd, .las, .xyz, .csv or .npy", "file").makeOptionMandatory())
    .addOption(encodingOption())
    .addOption(deviceOption())
    .addOption(forceOption())
    .addOption(jsonOption())
    .addHelpText("after", NOTES)
    .action(async (path: string) => {
      const { denoiseFile } = await import("../clouds/denoise.js");
      await denoiseFile(path, command.optsWithGlobals<DenoiseFlags>());
    });
}
