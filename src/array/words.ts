/** Plain arrays as whole words, which every device moves fastest. */
import { BUFFER_ALIGNMENT } from "../backends/contract.js";
import type { Out } from "../compiler/language.js";
import { itemSize } from "../dtype.js";
import { roundUp } from "../shape.js";
import { libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";

const clearWords = libraryKernel(function clearWords(k, words: Out<"uint32">) {
  k.store4(words, 4 * k.index[0], [0, 0, 0, 0]);
});

/** An array's bytes as words, up to the end of the buffer's padding. */
export function wordsOf(array: NDArray): NDArray<"uint32"> {
  return array.reinterpret("uint32", [roundUp(array.size * itemSize(array.dtype), BUFFER_ALIGNMENT) / 4]);
}

/** Not for views, since it clears the padding too. */
export function clear<A extends NDArray>(array: A): A {
  using words = wordsOf(array);
  clearWords.launch([words.size / 4], words);
  return array;
}
