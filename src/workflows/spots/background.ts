/** A white top-hat that also takes a slope off the faces of the image. */
import { subtract } from "../../array/elementwise/arithmetic.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { min } from "../../array/reduce/extremes.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { erosion, whiteTophat } from "../../image/morphology.js";
import { asVolume } from "../../image/volume.js";
import { padTo3D } from "../../shape.js";

/** Lowers the slab that starts at `origin` by a ridge whose height falls to 0 over `width` voxels from its `crest`. */
const levelRidge = libraryKernel(function levelRidge(
  k,
  heights: In<"float32", 3>,
  origin: readonly Int[],
  crest: readonly Int[],
  width: Int,
  volume: Out<"float32", 3>,
) {
  const [z, y, x] = [0, 1, 2].map((axis) => k.index[axis] + origin[axis]);
  const [onZ, onY, onX] = [z, y, x].map((place, axis) => Math.min(place, heights.shape[axis] - 1));
  const distance = Math.abs(z - onZ - crest[0]) + Math.abs(y - onY - crest[1]) + Math.abs(x - onX - crest[2]);
  const height = heights.get(onZ, onY, onX);
  if (height > 0) volume.set(z, y, x, Math.max(volume.get(z, y, x) - height * (1 - distance / width), 0));
});

/** The planes from `start` to `end` along `axis`, the first or last of which is the image's `face`. */
interface Rim {
  readonly axis: number;
  readonly face: number;
  readonly start: number;
  readonly end: number;
}

/** How far the ground falls from the face inwards. The least fall within a box counts, so that objects and noise do not. */
function measureRidge(
  volume: NDArray<"float32">,
  { axis, face, start, end }: Rim,
  box: readonly number[],
): NDArray<"float32"> {
  const planes = (from: number, to: number): NDArray<"float32"> =>
    volume.slice(...volume.shape.map((length, own) => (own === axis ? ([from, to] as const) : ([0, length] as const))));
  const size = box.with(axis, 1);
  using outermost = planes(face, face + 1);
  using rim = planes(start, end);
  using lowest = min(rim, { axis, keepdims: true });
  using high = erosion(outermost, { size });
  using low = erosion(lowest, { size });
  return erosion(subtract(high, low, { out: high }), { size });
}

/** In place. Where a slope rises to a face, no box fits under its last stretch, which a top-hat alone leaves as a ridge. */
export function subtractBackground(image: NDArray<"float32">, radii: readonly number[]): void {
  using volume = asVolume(image);
  const { shape } = volume;
  // A longer box sees nothing new.
  const reach = padTo3D(radii, 0).map((radius, axis) => Math.max(Math.min(radius, shape[axis] - 1), 0));
  const size = reach.map((radius) => 2 * radius + 1);
  const rims = shape
    .flatMap((length, axis) => [
      { axis, face: 0, start: 0, end: reach[axis] + 1 },
      { axis, face: length - 1, start: length - 1 - reach[axis], end: length },
    ])
    .filter(({ axis }) => reach[axis] > 0 && volume.size > 0);
  const ridges = rims.map((rim) => measureRidge(volume, rim, size));
  whiteTophat(volume, { size, out: volume });
  for (const [turn, { axis, face, start, end }] of rims.entries()) {
    using heights = ridges[turn];
    const [origin, crest] = [start, face].map((place) => [0, 0, 0].with(axis, place));
    levelRidge.launch(shape.with(axis, end - start), heights, origin, crest, reach[axis], volume);
  }
}
