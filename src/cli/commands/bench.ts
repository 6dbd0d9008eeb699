import type { Command } from "commander";
import { addInputOptions, addSpotsOptions, IMAGE_KINDS } from "../analysis/flags.js";
import type { BenchFlags } from "../bench/bench.js";
import { parseName, parseSizes } from "../flag-values.js";
import { deviceOption, jsonOption } from "../flags.js";
import { addImageOptions } from "../image-flags.js";

const NOTES = `
It times a Gaussian blur and the job of \`voxkiln spots\` on the CPU and on each
GPU, and checks each GPU's results against the CPU's. It writes no file. A
generated stack gets --sigma 2 unless you give --sigma, --diameter or --split.

Examples:
  voxkiln bench
  voxkiln bench --size 512 --device cuda --json
  voxkiln bench embryo.tif --channel 1 --sigma 1,2,2`;

export function addBenchCommand(program: Command): void {
  const command = program
    .command("bench")
    .description("time each GPU of this machine against its CPU")
    .usage("[image] [options]")
    .argument("[image]", `a 2D or 3D image: ${IMAGE_KINDS} (default: a generated stack)`, parseName)
    .option(
      "--size <z,y,x>",
      "of the generated stack, or of the image's central part: one number, or z,y,x (default: 256, or the whole image)",
      parseSizes,
    )
    .addOption(deviceOption("all; the CPU is always timed"))
    .addOption(jsonOption());
  addSpotsOptions(command.optionsGroup("The job, as in spots:"));
  addImageOptions(addInputOptions(command.optionsGroup("Opening images:"), "0"))
    .addHelpText("after", NOTES)
    .action(async (path: string | undefined) => {
      const { runBench } = await import("../bench/bench.js");
      await runBench(path, command.optsWithGlobals<BenchFlags>());
    });
}
