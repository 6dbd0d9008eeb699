import { libraryKernel } from "../../../array/kernel.js";
import type { NDArray } from "../../../array/ndarray.js";
import type { In, Out } from "../../../compiler/language.js";
import { sizeOf } from "../../../shape.js";

/** Objects on a background of zeros fill less of the box around them than this. */
const LEAST_FILLED = 0.9;

/** For each row: where its voxels other than 0 and NaN start and end, and their number. */
const surveyRows = libraryKernel(function surveyRows(k, volume: In<"float32", 3>, rows: Out<"int32", 3>) {
  const [z, y] = k.index;
  let [start, end, count] = [volume.shape[2], k.int32(0), k.int32(0)];
  for (let x = 0; x < volume.shape[2]; x++) {
    if (Math.abs(volume.get(z, y, x)) > 0) {
      start = Math.min(start, x);
      end = x + 1;
      count += 1;
    }
  }
  rows.set(z, y, 0, start);
  rows.set(z, y, 1, end);
  rows.set(z, y, 2, count);
});

/** A view without the margins of zeros or NaN that registration leaves, which would make all the rest one object. */
export async function withoutPadding(volume: NDArray<"float32">): Promise<NDArray<"float32">> {
  const [depth, height] = volume.shape;
  using survey = volume.device.allocate("spots", [depth, height, 3], "int32");
  surveyRows.launch([depth, height], volume, survey);
  const rows = await survey.read();
  const [starts, ends] = [[...volume.shape], [0, 0, 0]];
  const takeIn = (axis: number, start: number, end: number): void => {
    starts[axis] = Math.min(starts[axis], start);
    ends[axis] = Math.max(ends[axis], end);
  };
  let filled = 0;
  for (let row = 0; row < depth * height; row++) {
    const count = rows[3 * row + 2];
    if (count === 0) continue;
    const z = Math.floor(row / height);
    const y = row % height;
    takeIn(0, z, z + 1);
    takeIn(1, y, y + 1);
    takeIn(2, rows[3 * row], rows[3 * row + 1]);
    filled += count;
  }
  const isPadded = filled > 0 && filled >= LEAST_FILLED * sizeOf(ends.map((end, axis) => end - starts[axis]));
  return isPadded ? volume.slice(...starts.map((start, axis) => [start, ends[axis]] as const)) : volume.slice();
}
