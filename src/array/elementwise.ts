/** Element by element: clearing, counting, converting and gathering. */
import { BUFFER_ALIGNMENT } from "../backends/contract.js";
import type { In, Int, Out } from "../compiler/language.js";
import { type DType, itemSize } from "../dtype.js";
import { roundUp } from "../shape.js";
import { requireDType } from "./arguments.js";
import type { Device } from "./device.js";
import { libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";

const clearWords = libraryKernel(function clearWords(k, words: Out<"uint32">) {
  k.store4(words, 4 * k.index[0], [0, 0, 0, 0]);
});

const convertElements = libraryKernel(function convertElements(k, source: In, target: Out) {
  const [i] = k.index;
  target[i] = source[i];
});

const takeElements = libraryKernel(function takeElements(k, source: In, indices: In<"int32">, target: Out) {
  const [i] = k.index;
  target[i] = source[indices[i]];
});

const writeCount = libraryKernel(function writeCount(k, first: Int, target: Out<"int32">) {
  target[k.index[0]] = first + k.index[0];
});

/** An array's bytes as words, up to the end of the buffer's padding. */
export function wordsOf(array: NDArray): NDArray<"uint32"> {
  return array.reinterpret("uint32", [roundUp(array.size * itemSize(array.dtype), BUFFER_ALIGNMENT) / 4]);
}

export function clear<A extends NDArray>(array: A): A {
  using words = wordsOf(array);
  clearWords.launch([words.size / 4], words);
  return array;
}

export function copyInto(source: NDArray, target: NDArray): void {
  using from = source.ravel();
  using to = target.ravel();
  convertElements.launch([source.size], from, to);
}

export function convert<To extends DType>(source: NDArray, dtype: To): NDArray<To> {
  source.storageFor("astype");
  const target = source.device.allocate("astype", source.shape, requireDType("astype", dtype) as To);
  copyInto(source, target);
  return target;
}

/** The elements at flat indices, which must be in range. */
export function take<D extends DType>(source: NDArray<D>, indices: NDArray<"int32">): NDArray<D> {
  using flat = source.ravel();
  const target = indices.device.allocate("take", indices.shape, source.dtype);
  takeElements.launch([indices.size], flat, indices, target);
  return target;
}

/** `length` whole numbers from `first` on. */
export function countUp(device: Device, first: number, length: number): NDArray<"int32"> {
  const target = device.allocate("arange", [length], "int32");
  writeCount.launch([length], first, target);
  return target;
}
