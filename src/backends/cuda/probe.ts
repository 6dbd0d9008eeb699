import type { KernelIR } from "../../compiler/ir.js";
import type { Backend, BackendOptions, Candidate, DeviceInfo, Probe } from "../contract.js";
import type { Driver } from "./driver.js";

/** As cuDriverGetVersion gives it: CUDA 10.2. */
const LEAST_DRIVER_VERSION = 10020;

const INSTALL_DRIVER =
  "If this machine has an NVIDIA GPU, install its graphics driver; the CUDA toolkit is not needed. In a container, pass the GPU in (docker run --gpus all).";

function missing(cause: string, cure: string): Probe {
  return { missing: { kind: "cuda", cause, cure } };
}

function describeVersion(version: number): string {
  return `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
}

/** Finds the usable NVIDIA GPUs, or why there is none. It opens none of them. */
export async function probeCuda(libraryPath?: string): Promise<Probe> {
  if (process.platform === "darwin")
    return missing("macOS has no NVIDIA driver.", 'Use "webgpu", which runs on its GPU, or the CPU.');
  let bindings: typeof import("./driver.js");
  try {
    bindings = await import("./driver.js");
  } catch (error) {
    const cure = "Install voxkiln again with its optional dependencies, which hold koffi's binary for this system.";
    return missing(`koffi, which calls the driver, did not load: ${(error as Error).message.split("\n")[0]}`, cure);
  }
  const { STATUS } = bindings;
  const library = libraryPath ?? bindings.driverLibraryOn(process.platform);

  let driver: Driver;
  try {
    driver = new bindings.Driver(library);
  } catch (error) {
    return missing(`The NVIDIA driver (${library}) could not be loaded: ${(error as Error).message}.`, INSTALL_DRIVER);
  }

  const status = await driver.startInBackground("cuInit", 0);
  if (status !== STATUS.success) {
    const hidden = process.env.CUDA_VISIBLE_DEVICES;
    const cures: Record<number, string> = {
      [STATUS.noDevice]:
        hidden === undefined
          ? INSTALL_DRIVER
          : `CUDA_VISIBLE_DEVICES is "${hidden}", which may hide every GPU. Unset it.`,
      [STATUS.stubLibrary]:
        "Take the CUDA toolkit's stubs folder off the library path, so that the real driver is found.",
      [STATUS.driverMismatch]: "The driver was updated while the old one was running. Restart the machine.",
    };
    return missing(
      `The NVIDIA driver did not start: ${driver.describe(status)}.`,
      cures[status] ?? "See whether nvidia-smi works; if not, restart the machine or reinstall the driver.",
    );
  }
  const version = driver.query("cuDriverGetVersion");
  if (version < LEAST_DRIVER_VERSION) {
    return missing(
      `The NVIDIA driver supports CUDA ${describeVersion(version)}, and 10.2 is needed.`,
      "Update the graphics driver to version 440 or later.",
    );
  }
  return listGpus(driver, version, bindings.ATTRIBUTE);
}

async function listGpus(
  driver: Driver,
  version: number,
  attributes: typeof import("./driver.js").ATTRIBUTE,
): Promise<Probe> {
  const [{ CudaBackend }, { LEAST_COMPUTE_CAPABILITY }] = await Promise.all([
    import("./backend.js"),
    import("./ptx.js"),
  ]);
  const found: Candidate[] = [];
  const tooOld: string[] = [];
  for (let ordinal = 0; ordinal < driver.query("cuDeviceGetCount"); ordinal++) {
    const device = driver.query("cuDeviceGet", ordinal);
    const text = new Uint8Array(256);
    driver.call("cuDeviceGetName", text, text.length - 1, device);
    const name = new TextDecoder().decode(text.subarray(0, text.indexOf(0)));
    const [major, minor] = [attributes.computeMajor, attributes.computeMinor].map((key) =>
      driver.query("cuDeviceGetAttribute", key, device),
    );
    const memoryBytes = driver.query("cuDeviceTotalMem_v2", device);
    const info: DeviceInfo = {
      id: `cuda:${ordinal}`,
      kind: "cuda",
      name,
      memoryBytes,
      largestArrayBytes: memoryBytes,
      features: ["float64"],
      details: `compute capability ${major}.${minor}, driver for CUDA ${describeVersion(version)}`,
    };
    const open = async (options: BackendOptions): Promise<Backend> => {
      // This makes the context. The back end then finds it there, or meets the failure again.
      await driver.startInBackground("cuDevicePrimaryCtxRetain", new BigUint64Array(1), device);
      return new CudaBackend(info, driver, device, options);
    };
    if (major < LEAST_COMPUTE_CAPABILITY) tooOld.push(`${name} has compute capability ${major}.${minor}`);
    else found.push({ info, open });
  }
  if (found.length > 0) return { found };
  if (tooOld.length === 0) return missing("The NVIDIA driver reports no GPU.", INSTALL_DRIVER);
  return missing(
    `${tooOld.join("; ")}, and ${LEAST_COMPUTE_CAPABILITY}.0 is needed.`,
    "Use a GTX 10 series card or a later one, or the CPU.",
  );
}

export async function listPtx(kernel: KernelIR): Promise<string> {
  return (await import("./ptx.js")).emitPtx(kernel);
}
