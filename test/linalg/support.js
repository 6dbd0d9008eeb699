import * as entryPoint from "voxkiln/linalg";
import { onEveryDeviceAndLibrary } from "../support/devices.js";
import { isDouble } from "../support/features.js";

/** For calls by name. */
export const linalg = { ...entryPoint };
const INEXACT = ["float32", "float64", "complex64", "complex128"];
export const toleranceOf = (dtype) => (isDouble(dtype) ? 1e-11 : 1e-4);

/**
 * `each` registers a test for every dtype. Real and complex numbers take different code, and so do the two precisions,
 * so the set-ups that repeat a device need only two of the four, and so does a large test without --all.
 */
export function onEverySetup(title, register) {
  onEveryDeviceAndLibrary(title, ["blas", "solver"], (test) => {
    const each = (name, options, body) => {
      for (const dtype of INEXACT) {
        const once = dtype === "float64" || dtype === "complex64";
        test(`${name}, ${dtype}`, { once, slow: once && options.large, ...options, dtypes: [dtype] }, (device) =>
          body(device, dtype),
        );
      }
    };
    register(test, each);
  });
}
