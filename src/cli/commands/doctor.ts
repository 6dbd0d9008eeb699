import type { Command } from "commander";
import { type CommonFlags, jsonOption } from "../flags.js";

const EXAMPLES = `
Examples:
  voxkiln doctor
  voxkiln doctor --json > report.json`;

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("test each device, and say why any is missing")
    .addOption(jsonOption())
    .addHelpText("after", EXAMPLES)
    .action(async (flags: CommonFlags) => {
      const { runDoctor } = await import("../doctor.js");
      await runDoctor(flags);
    });
}
