/** WebGPU in Node.js: Dawn, from the optional package `webgpu`. */
import type { GpuSource } from "./probe.js";
import { captureNativeErrors } from "./quiet.js";

/**
 * Checked kernels guard their own indices, the IR never divides by zero, and shared memory promises no contents. Dawn's
 * own safeguards for these would cost the Gaussian a quarter of its speed.
 */
const DAWN_OPTIONS = [
  "enable-dawn-features=disable_robustness,disable_polyfills_on_integer_div_and_mod,disable_workgroup_init",
  "disable-dawn-features=timestamp_quantization",
];

export async function loadGpu(): Promise<GpuSource> {
  let gpu: GPU;
  const quietly = await captureNativeErrors();
  try {
    // By a name that TypeScript does not follow, so that the project builds without the package.
    const dawn = (await import("webgpu" as string)) as { create(options: string[]): GPU };
    gpu = quietly(() => dawn.create(DAWN_OPTIONS)).result;
  } catch (error) {
    const cause = `The package "webgpu" did not load: ${(error as Error).message.split("\n")[0]}`;
    return { cause, cure: "It is an optional dependency: run `npm install webgpu`." };
  }

  let complaints = "";
  return {
    requestAdapter(options) {
      // Dawn searches the drivers during this call, and each one that it cannot use prints why.
      const { result, printed } = quietly(() => gpu.requestAdapter(options));
      complaints += printed;
      return result;
    },
    explainAbsence: () =>
      complaints.includes("Couldn't load Vulkan")
        ? {
            cause: "WebGPU needs Vulkan here, and its loader is missing.",
            cure: "Install it (libvulkan1 or vulkan-loader) and your GPU's Vulkan driver.",
          }
        : {
            cause: "WebGPU found no adapter that it can use.",
            cure: "Install or update the graphics driver; on Linux, its Vulkan part too.",
          },
  };
}
