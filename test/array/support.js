import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { kernel } from "voxkiln";

export const increment = kernel(function increment(k, values) {
  values[k.index[0]] += 1;
});

/** Queues enough work that what comes next has to wait its turn. */
export function keepBusy(device) {
  const values = device.zeros([2 ** 18]);
  increment.launch(values.shape, values);
  values.dispose();
}

/** Runs `main(voxkiln, ...args)` in a process of its own, which must end by itself with code 0. Gives what it printed. */
export async function runAlone(main, args = [], { flags = [], env = {} } = {}) {
  const script = `await (${main})(await import("voxkiln"), ...${JSON.stringify(args)});`;
  const options = { cwd: new URL("../..", import.meta.url), env: { ...process.env, ...env }, timeout: 120_000 };
  const command = [...flags, "--input-type=module", "--eval", script];
  return (await promisify(execFile)(process.execPath, command, options)).stdout.trim();
}
