/** A kernel as the text of each target, whichever devices are present. */
import type { KernelIR } from "../compiler/ir.js";

const LISTERS = {
  cuda: async (kernel: KernelIR) => (await import("#backends/cuda/probe")).listPtx(kernel),
  webgpu: async (kernel: KernelIR) => (await import("./webgpu/backend.js")).listWgsl(kernel),
  cpu: async (kernel: KernelIR) => (await import("./cpu/backend.js")).listWasm(kernel),
};

export const TARGETS = {
  ptx: "cuda",
  wgsl: "webgpu",
  wasm: "cpu",
  cuda: "cuda",
  webgpu: "webgpu",
  cpu: "cpu",
} as const;

/** A language, or the kind of device that runs it. */
export type Target = keyof typeof TARGETS;

export function listKernel(target: Target, kernel: KernelIR): Promise<string> {
  return LISTERS[TARGETS[target]](kernel);
}
