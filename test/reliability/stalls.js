// Loaded before a command, with the name of a stall as its URL's query. A stall says "stalled" and never ends, so a command
// that a signal ends there did not wait for its work.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { kernel, openDevice } from "voxkiln";
import { Launcher } from "../../dist/array/launch.js";
import { Progress } from "../../dist/cli/progress.js";

const device = await openDevice("cpu");
const counters = device.zeros([2], { dtype: "int32" });
const count = kernel((k, words, steps) => {
  for (let step = 0; step !== steps; step += 2) k.atomicAdd(words, 0, 1);
});

/** Runs `strike` once, after the first call of the method for which `isDue` holds. */
function after(owner, name, isDue, strike) {
  const original = owner[name];
  let hasStruck = false;
  owner[name] = function (...args) {
    const result = original.apply(this, args);
    if (hasStruck || !isDue(...args)) return result;
    hasStruck = true;
    return result instanceof Promise ? result.then(strike) : strike();
  };
}

/** One thread that never returns, and so never lets the event loop turn. */
function endlessKernel() {
  fs.writeSync(2, "stalled\n");
  count.launch([1], counters, 1);
  device.engine.faults.settleNow();
}

/** Days of work in the queue, which yields between its chunks. */
function endlessQueue() {
  for (let launch = 0; launch < 1000; launch++) count.launch([2 ** 30], counters, 200);
  fs.writeSync(2, "stalled\n");
  return device.synchronize();
}

const always = () => true;
const isStaged = (path) => /\.voxkiln-\w+[\\/]/.test(path);

function inWriting(isDue) {
  for (const name of ["open", "writeFile"])
    after(fs.promises, name, (path) => isStaged(path) && isDue(path), endlessQueue);
}

const STALLS = {
  inKernel: () => after(Launcher.prototype, "launch", always, endlessKernel),
  inLaterBlock: () => after(fs.promises, "rename", (_, to) => /objects-\w+.1\.bin$/.test(to), endlessKernel),
  beforeWriting: () => after(Progress.prototype, "begin", (step) => step === "write", endlessKernel),
  inWriting: () => inWriting(always),
  inWritingPicture: () => inWriting((path) => path.endsWith(".png")),
  // This one ends, but Ctrl-C comes between two of the renames that put the result in place.
  inPublishing: () => after(fs, "renameSync", always, () => process.kill(process.pid, "SIGINT")),
};

STALLS[new URL(import.meta.url).search.slice(1)]();
syncBuiltinESMExports();
