// Loaded before a command, with the name of a fault as its URL's query, so that the fault strikes at a known moment.
import { once } from "node:events";
import fs from "node:fs";
import { register, syncBuiltinESMExports } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { NDArray, OutOfMemoryError } from "voxkiln";
import { Device } from "../../dist/array/device.js";

function wrap(owner, name, wrapper) {
  const original = owner[name];
  owner[name] = function (...args) {
    return wrapper(() => original.apply(this, args), ...args);
  };
}

function interrupt(signal) {
  process.kill(process.pid, signal);
  return sleep(60_000);
}

function failWith(code) {
  throw Object.assign(new Error(code), { code, syscall: "write" });
}

/** By then, two of the four files are written. */
function atPreview(strike) {
  wrap(fs.promises, "writeFile", (proceed, path) => (path.endsWith("preview.png") ? strike() : proceed()));
}

/** The fourth block of objects is computed, and all but kept. */
function atFourthBlock(strike) {
  wrap(fs.promises, "rename", (proceed, _, to) => (/objects-\w+.3\.bin$/.test(to) ? strike() : proceed()));
}

/** A module hook looks for the package under a name that is not installed. */
function hidePackage(name) {
  const hook = `(specifier, context, next) => next(specifier === "${name}" ? "${name}-not-installed" : specifier, context)`;
  register(`data:text/javascript,export const resolve = ${encodeURIComponent(hook)}`);
}

/** The blocks of a kind of step are computed, but get their records only once SIGUSR2 has come. */
function holdRecords(kind) {
  let release;
  wrap(fs.promises, "link", async (proceed, _, path) => {
    if (!path.includes(`/${kind}-`)) return proceed();
    release ??= once(process, "SIGUSR2");
    process.stderr.write(`holding ${path}\n`);
    // Waiting for a signal does not keep a process alive.
    const timer = setInterval(() => {}, 60_000);
    await release;
    clearInterval(timer);
    return proceed();
  });
}

const FAULTS = {
  interruptComputing: () => wrap(Device.prototype, "synchronize", () => interrupt("SIGINT")),
  interruptWriting: () => atPreview(() => interrupt("SIGINT")),
  terminateWriting: () => atPreview(() => interrupt("SIGTERM")),
  fullDisk: () => atPreview(() => failWith("ENOSPC")),
  killWriting: () => atPreview(() => interrupt("SIGKILL")),
  killAtBlock: () => atFourthBlock(() => interrupt("SIGKILL")),
  interruptAtBlock: () => atFourthBlock(() => interrupt("SIGINT")),
  fullDiskAtBlock: () => atFourthBlock(() => failWith("ENOSPC")),
  fullDiskAtChunk: () =>
    wrap(fs.promises, "writeFile", (proceed, path) => (/0.c.0.0/.test(path) ? failWith("ENOSPC") : proceed())),
  interruptAtChunk: () =>
    wrap(fs.promises, "writeFile", (proceed, path) => (/0.c.0.0/.test(path) ? interrupt("SIGINT") : proceed())),
  lockedFile: () =>
    wrap(fs, "renameSync", (proceed, from) =>
      /\.voxkiln-\w+.preview\.png$/.test(from) ? failWith("EPERM") : proceed(),
    ),
  noMemory: () => wrap(Device.prototype, "allocate", (_, operation) => tooLarge(operation)),
  blankUploads: () =>
    wrap(Device.prototype, "array", (proceed, source) => {
      source.data?.fill(0);
      return proceed();
    }),
  noWebGpuPackage: () => hidePackage("webgpu"),
  noBullMq: () => hidePackage("bullmq"),
  noIoredis: () => hidePackage("ioredis"),
  holdObjects: () => holdRecords("objects"),
  holdZarr: () => holdRecords("zarr"),
  wrongReads: () => wrap(NDArray.prototype, "read", async (proceed) => (await proceed()).fill(-1, 0, 1)),
};

function tooLarge(operation) {
  throw new OutOfMemoryError(operation, "There is no room.");
}

FAULTS[new URL(import.meta.url).search.slice(1)]();
syncBuiltinESMExports();
