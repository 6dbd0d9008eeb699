#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { addBenchCommand } from "./commands/bench.js";
import { addConvertCommand } from "./commands/convert.js";
import { addDemoCommand } from "./commands/demo.js";
import { addDenoiseCommand } from "./commands/denoise.js";
import { addDoctorCommand } from "./commands/doctor.js";
import { addInfoCommand } from "./commands/info.js";
import { addParticlesCommand } from "./commands/particles.js";
import { addSpotsCommand } from "./commands/spots.js";
import { addViewCommand } from "./commands/view.js";
import { addWorkerCommand } from "./commands/worker.js";
import { EXIT, reportFailure, UsageError } from "./failures.js";
import { tolerateClosedPipes } from "./output.js";
import { refuseStrayAddress, withoutCredentials } from "./queue-flags.js";
import { VERSION } from "./version.js";
import { wakeDriver } from "./wake-driver.js";
import { expandWildcards } from "./wildcards.js";

const EXAMPLES = `
Examples:
  voxkiln demo
  voxkiln spots embryo.tif -o results
  voxkiln view results
  voxkiln particles sand.tif -o results
  voxkiln denoise scan.ply -o clean.ply
  voxkiln bench
  voxkiln spots --help`;

const program = new Command("voxkiln")
  .description("Measures objects in images and denoises point clouds, on a GPU or on the CPU.")
  .version(VERSION)
  .option("--verbose", "show the stack trace of an error")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: (text, write) => write(withoutCredentials(text).replace(/^error:/, "voxkiln:")) })
  .addHelpText("after", EXAMPLES)
  .hook("preAction", (_, command) => refuseStrayAddress(command))
  .hook("preAction", (_, command) => wakeDriver(command))
  .exitOverride();
// Each command imports the library only when it runs, so that --help is quick.
addSpotsCommand(program);
addParticlesCommand(program);
addDenoiseCommand(program);
addInfoCommand(program);
addConvertCommand(program);
addViewCommand(program);
addDemoCommand(program);
addDoctorCommand(program);
addBenchCommand(program);
addWorkerCommand(program);

tolerateClosedPipes();
try {
  await program.parseAsync(expandWildcards(process.argv.slice(2)), { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed the help, the version or its complaint.
    if (error.exitCode !== 0) process.exitCode = EXIT.badUsage;
  } else {
    reportFailure(error, program.opts().verbose);
    process.exitCode = error instanceof UsageError ? EXIT.badUsage : EXIT.failure;
  }
}
