import { type Command, Option } from "commander";
import { addAnalysisOptions, addSizeOptions } from "../analysis/flags.js";
import type { ParticlesFlags } from "../analysis/particles.js";
import { parseDistances, parseLevel, parsePositive } from "../flag-values.js";

const NOTES = `
It writes labels.tif, objects.csv, preview.png and run.json. Several images or
time points get a subfolder each, and one objects.csv for all.

Examples:
  voxkiln particles sand.tif -o results --mesh stl
  voxkiln particles grains.tif --labels --surface-points -o results`;

export function addParticlesCommand(program: Command): void {
  const command = program
    .command("particles")
    .description("separate touching particles, and measure their size, shape and surface")
    .option("--sigma <voxels>", "the blur: one number, or z,y,x (default: 0.7)", parseDistances)
    .option(
      "--threshold <level>",
      "particles lie above this after the blur: a number or otsu (default: otsu)",
      parseLevel,
    )
    .option("--fill", "fill all holes (default: unless they are the pores of a dense pack)")
    .option("--no-fill", "keep all holes")
    .option("--no-split", "keep touching particles together")
    .option("--neck <voxels>", "split where the radius narrows by this much or more (default: 0.5)", parsePositive)
    .addOption(
      new Option("--labels", "the image holds labels already: measure them, and keep their ids").conflicts([
        "sigma",
        "threshold",
        "fill",
        "split",
        "neck",
      ]),
    )
    .option("--clear-border", "drop the particles that touch the image's edge")
    .option("--surface-points", "also write surface-points.ply")
    .addOption(
      new Option("--mesh [format]", "also write meshes.ply or meshes.stl").choices(["ply", "stl"]).preset("ply"),
    );
  addAnalysisOptions(addSizeOptions(command, "8, or 0 with --labels"))
    .addHelpText("after", NOTES)
    .action(async (paths: string[]) => {
      const [{ analyseAll }, { particlesAnalysis }] = await Promise.all([
        import("../analysis/batch.js"),
        import("../analysis/particles.js"),
      ]);
      const flags = command.optsWithGlobals<ParticlesFlags>();
      await analyseAll(paths, flags, particlesAnalysis(flags));
    });
}
