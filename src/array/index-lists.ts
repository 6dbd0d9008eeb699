/** Lists of indices as the library's own operations use them, without the checks and options of the public functions. */
import type { In, Int, Out } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import type { Device } from "./device.js";
import { libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";

const gatherElements = libraryKernel(function gatherElements(k, source: In, indices: In<"int32">, target: Out) {
  const [i] = k.index;
  target[i] = source[indices[i]];
});

const writeCount = libraryKernel(function writeCount(k, first: Int, target: Out<"int32">) {
  target[k.index[0]] = first + k.index[0];
});

/** The elements at flat indices, which must be in range. */
export function gather<D extends DType>(source: NDArray<D>, indices: NDArray<"int32">): NDArray<D> {
  using flat = source.ravel();
  const target = indices.device.allocate("take", indices.shape, source.dtype);
  gatherElements.launch([indices.size], flat, indices, target);
  return target;
}

/** `length` whole numbers from `first` on. */
export function countUp(device: Device, first: number, length: number): NDArray<"int32"> {
  const target = device.allocate("arange", [length], "int32");
  writeCount.launch([length], first, target);
  return target;
}
