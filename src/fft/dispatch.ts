/** Gives each transform to the vendor's library or to our own kernels. */
import { copyElements } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import { fftOf } from "../array/vendor/fft.js";
import type { Workspace } from "../array/workspace.js";
import { transformAxisByAxis } from "./all-axes.js";
import { type Input, release, sidesOf, type Transform, viewOf } from "./transform.js";
import { suitsVendor, transformByVendor } from "./vendor.js";

/** The result is a plain array of `work`. */
export function runTransform(work: Workspace, input: Input, transform: Transform): NDArray {
  if (input.size > 0 && transform.axes.length > 0) {
    const library = suitsVendor(transform, input.shape) && fftOf(work.device);
    return library ? transformByVendor(work, library, input, transform) : transformAxisByAxis(work, input, transform);
  }
  const [, { shape, dtype }] = sidesOf(input.shape, transform);
  const result = work.empty(shape, dtype);
  copyElements(viewOf(work, result), input.size > 0 ? viewOf(work, input) : 0);
  release(input);
  return result;
}
