// What differs between devices. `device` is an open one, or an entry of `listDevices`.

export const isDouble = (dtype) => dtype === "float64" || dtype === "complex128";

export const supports = (device, dtype) => !isDouble(dtype) || device.features.includes("float64");

export const supported = (device, dtypes) => dtypes.filter((dtype) => supports(device, dtype));

/** For tests that want the widest float, but are not about it. */
export const widestFloat = (device) => supported(device, ["float64", "float32"])[0];

/** WGSL may flush subnormal numbers to zero, and be a little off in quotients and roots. */
export const hasLooseFloats = (device) => device.kind === "webgpu";

/** Why a test with these needs cannot run on the device, if it cannot. */
export function unmetNeed(device, { dtypes = [], wideAtomics = false }) {
  if (!dtypes.every((dtype) => supports(device, dtype))) return `${device.id} has no float64`;
  if (wideAtomics && device.kind === "webgpu") return `${device.id} has only some of the 64-bit atomics`;
  return undefined;
}
