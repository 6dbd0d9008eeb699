import type { Command } from "commander";
import type { DemoFlags } from "../demo.js";
import { deviceOption, forceOption, jsonOption, outputOption } from "../flags.js";

const EXAMPLES = `
Examples:
  voxkiln demo
  voxkiln demo --device cpu -o demo-results`;

export function addDemoCommand(program: Command): void {
  program
    .command("demo")
    .description("run spots and denoise on generated data, and check the results")
    .addOption(outputOption("a folder for the data and the results (default: write nothing)"))
    .addOption(deviceOption())
    .addOption(forceOption())
    .addOption(jsonOption())
    .addHelpText("after", EXAMPLES)
    .action(async (flags: DemoFlags) => {
      const { runDemo } = await import("../demo.js");
      await runDemo(flags);
    });
}
