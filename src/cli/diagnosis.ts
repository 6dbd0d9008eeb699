/** What works on this machine, and why the rest does not. */
import { arch, release, type } from "node:os";
import { openDevice, surveyDevices } from "../array/open.js";
import type { DeviceInfo, MissingDevice } from "../backends/contract.js";
import type { VendorReport } from "../backends/vendor-contract.js";
import { type Device, type In, kernel, type Out } from "../index.js";
import { CommandError, explainFailure } from "./failures.js";
import { VERSION } from "./version.js";

interface DeviceReport extends DeviceInfo {
  readonly works: boolean;
  readonly problem: string | null;
}

export interface Diagnosis {
  readonly versions: { readonly voxkiln: string; readonly node: string; readonly os: string };
  readonly devices: readonly DeviceReport[];
  readonly missing: readonly MissingDevice[];
  /** Those of the first working device that can have any. Null if there is none. */
  readonly vendorLibraries: (VendorReport & { readonly device: string }) | null;
  /** What a command without --device runs on, or why it cannot run. */
  readonly defaultDevice: string | null;
  readonly defaultProblem: string | null;
}

/** Many groups of threads and a partial one. */
const TEST_LENGTH = 100_003;

const squareAndCount = kernel(function squareAndCount(
  k,
  values: In<"float32">,
  squares: Out<"float32">,
  count: Out<"int32">,
) {
  const [i] = k.index;
  squares[i] = values[i] * values[i] + 1;
  k.atomicAdd(count, 0, 1);
});

export async function diagnose(): Promise<Diagnosis> {
  const { devices, missing } = await surveyDevices();
  const reports: DeviceReport[] = [];
  for (const info of devices) {
    const problem = await openDevice(info.id)
      .then(runTestKernel)
      .then(() => null, explainFailure);
    reports.push({ ...info, works: problem === null, problem });
  }
  const choice = await openDevice().then(
    ({ id }) => ({ defaultDevice: id, defaultProblem: null }),
    (error) => ({ defaultDevice: null, defaultProblem: explainFailure(error) }),
  );
  const versions = { voxkiln: VERSION, node: process.versions.node, os: `${type()} ${release()} ${arch()}` };
  return { versions, devices: reports, missing, vendorLibraries: await reportOnLibraries(reports), ...choice };
}

async function reportOnLibraries(devices: readonly DeviceReport[]): Promise<Diagnosis["vendorLibraries"]> {
  for (const { id } of devices.filter(({ works }) => works)) {
    const report = (await openDevice(id)).engine.backend.vendorLibraries?.report();
    if (report) return { device: id, ...report };
  }
  return null;
}

/** Fails unless the result is right. */
export async function runTestKernel(device: Device): Promise<void> {
  using scope = device.scope();
  // Small whole numbers, whose squares no device rounds.
  const values = Float32Array.from({ length: TEST_LENGTH }, (_, i) => i % 1000);
  const squares = scope.zeros([TEST_LENGTH]);
  const count = scope.zeros([1], { dtype: "int32" });
  squareAndCount.launch([TEST_LENGTH], scope.array(values), squares, count);

  const wrong = (await squares.read()).filter((square, i) => square !== values[i] ** 2 + 1).length;
  if (wrong > 0) throw new CommandError(`a kernel ran, but ${wrong} of its ${TEST_LENGTH} results are wrong.`);
  const threads = await count.item();
  if (threads !== TEST_LENGTH) throw new CommandError(`a kernel counted ${threads} of its ${TEST_LENGTH} threads.`);
}
