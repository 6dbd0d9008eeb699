/** Removes hot and dead pixels, by holding each voxel between its four neighbours in the slice. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Float, In, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { type BorderMode, borderIndex } from "../../image/border.js";
import { asVolume } from "../../image/volume.js";

const holdBetweenNeighbours = libraryKernel(
  function holdBetweenNeighbours(
    k,
    image: In<DType, 3>,
    [least, gain, missing]: readonly Float[],
    tamed: Out<"float32", 3>,
  ) {
    const [z, y, x] = k.index;
    const levelAt = (row: number, column: number): number => {
      const value = k.float32(image.get(z, k.borderIndex(row, image.shape[1]), k.borderIndex(column, image.shape[2])));
      return Math.abs(value) < Infinity ? (value - least) * gain : missing;
    };
    const around = [levelAt(y - 1, x), levelAt(y + 1, x), levelAt(y, x - 1), levelAt(y, x + 1)];
    tamed.set(z, y, x, Math.min(Math.max(levelAt(y, x), Math.min(...around)), Math.max(...around)));
  },
  { constants: { mode: "mirror" as BorderMode }, helpers: { borderIndex } },
);

/** Values are first counted from `least` and multiplied by `gain`. One that is not finite becomes `missing`. */
export function despike(
  image: NDArray,
  out: NDArray<"float32">,
  { least = 0, gain = 1, missing = Number.NaN } = {},
): NDArray<"float32"> {
  using source = asVolume(image);
  using target = asVolume(out);
  holdBetweenNeighbours.launch(source.shape, source, [least, gain, missing], target);
  return out;
}
