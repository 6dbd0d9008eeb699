/** Times one task on each device. */
import type { Device } from "../../array/device.js";
import { openDevice } from "../../array/open.js";
import type { DeviceInfo } from "../../backends/contract.js";
import { itemSize } from "../../dtype.js";
import { OutOfMemoryError } from "../../errors.js";
import type { HostImage } from "../../io/host-image.js";
import { explainFailure } from "../failures.js";
import type { Progress } from "../progress.js";
import type { Rival } from "./devices.js";
import type { Product, Task, TaskName } from "./tasks.js";

/** In milliseconds, each until the device is idle. All but `firstRun` are medians. */
export interface Times {
  readonly compute: number;
  readonly upload: number;
  readonly download: number;
  /** Upload, compute and download, with the compiling of kernels. */
  readonly firstRun: number;
  /** How many runs `compute` is the median of. */
  readonly runs: number;
}

export type Row = { readonly device: DeviceInfo } & (
  | { readonly status: "ok"; readonly times: Times }
  | { readonly status: "skipped" | "failed" | "wrong"; readonly problem: string }
);

export interface Comparison {
  readonly name: TaskName;
  readonly facts: Product<unknown>["facts"];
  readonly cpuTimes: Times;
  /** The CPU's is the first. */
  readonly rows: readonly Row[];
}

/** Quick work is repeated until `enough` milliseconds are spent. Slow work gets `least` runs, unless it is `tooLong`. */
const RUNS = { least: 3, most: 25, enough: 500, tooLong: 5000 };

class WrongResult extends Error {}

/** A failure on the CPU is thrown, since it leaves nothing to compare with. */
export async function compareOn<Result>(
  cpu: Device,
  rivals: readonly Rival[],
  stack: HostImage,
  task: Task<Result>,
  progress: Progress<string>,
): Promise<Comparison> {
  const announce = (done: number): void =>
    progress.count({ step: task.name, done, count: rivals.length + 1 }, " devices");
  announce(0);
  const { times, result: expected, facts } = await measure(cpu, stack, task, () => {});
  const rows: Row[] = [{ device: cpu, status: "ok", times }];
  for (const rival of rivals) {
    announce(rows.length);
    rows.push(await challenge(rival, stack, task, expected));
  }
  return { name: task.name, facts, cpuTimes: times, rows };
}

async function challenge<Result>(
  { info: device, excuse }: Rival,
  stack: HostImage,
  task: Task<Result>,
  expected: Result,
): Promise<Row> {
  if (excuse) return { device, status: "skipped", problem: excuse };
  if (itemSize(stack.dtype) === 8 && !device.features.includes("float64"))
    return { device, status: "skipped", problem: `it lacks float64, which an image of ${stack.dtype} needs.` };
  const check = (result: Result): void => {
    const fault = task.fault(result, expected);
    if (fault) throw new WrongResult(fault);
  };
  try {
    const { times } = await measure(await openDevice(device.id), stack, task, check);
    return { device, status: "ok", times };
  } catch (error) {
    if (error instanceof WrongResult) return { device, status: "wrong", problem: error.message };
    if (error instanceof OutOfMemoryError)
      return { device, status: "skipped", problem: "it ran out of memory. Give a smaller --size." };
    return { device, status: "failed", problem: explainFailure(error) };
  }
}

/** `check` gets the results of the first run and of the last. */
async function measure<Result>(
  device: Device,
  stack: HostImage,
  task: Task<Result>,
  check: (result: Result) => void,
): Promise<{ times: Times; result: Result; facts: Comparison["facts"] }> {
  using scope = device.scope();
  const start = performance.now();
  const image = scope.array(stack);
  let product = await task.run(image);
  let result = await product.read();
  const firstRun = performance.now() - start;
  check(result);

  const compute = await repeat(scope, async () => {
    product[Symbol.dispose]();
    product = await task.run(image);
  });
  const download = await repeat(scope, async () => {
    result = await product.read();
  });
  check(result);
  image.dispose();
  const upload = await repeat(scope, () => scope.array(stack).dispose());
  const times = { compute: median(compute), upload: median(upload), download: median(download), firstRun };
  return { times: { ...times, runs: compute.length }, result, facts: product.facts };
}

async function repeat(device: Device, work: () => unknown): Promise<number[]> {
  const samples: number[] = [];
  await device.synchronize();
  for (let spent = 0; samples.length < RUNS.most; ) {
    const start = performance.now();
    await work();
    await device.synchronize();
    samples.push(performance.now() - start);
    spent += samples[samples.length - 1];
    if (spent > (samples.length < RUNS.least ? RUNS.tooLong : RUNS.enough)) break;
  }
  return samples;
}

function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
