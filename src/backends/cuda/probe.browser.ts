/** The twin of probe.ts, which keeps the whole CUDA back end out of a browser's bundle. */
import type { Probe } from "../contract.js";

export async function probeCuda(): Promise<Probe> {
  return { missing: { kind: "cuda", cause: "Browsers have no CUDA.", cure: 'Ask for "webgpu", or run in Node.js.' } };
}
