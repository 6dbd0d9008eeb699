/** WebGPU in a browser. */
import type { GpuSource } from "./probe.js";

export async function loadGpu(): Promise<GpuSource> {
  const { gpu } = navigator;
  if (!gpu) {
    return globalThis.isSecureContext
      ? { cause: "This browser has no WebGPU.", cure: "Update it, or use one that has." }
      : { cause: "Browsers offer WebGPU only to secure pages.", cure: "Serve the page over HTTPS, or from localhost." };
  }
  return {
    requestAdapter: (options) => gpu.requestAdapter(options),
    explainAbsence: () => ({
      cause: "The browser offers no WebGPU adapter.",
      cure: "Turn on its hardware acceleration, or update the graphics driver.",
    }),
  };
}
