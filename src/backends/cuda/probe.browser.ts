/** The twin of probe.ts, which keeps the whole CUDA back end out of a browser's bundle. */
import { DeviceError } from "../../errors.js";
import type { Probe } from "../contract.js";

export async function probeCuda(): Promise<Probe> {
  return { missing: { kind: "cuda", cause: "Browsers have no CUDA.", cure: 'Ask for "webgpu", or run in Node.js.' } };
}

export async function listPtx(): Promise<string> {
  throw new DeviceError("code", "PTX is left out of a browser's bundle. Ask for it in Node.js.");
}
