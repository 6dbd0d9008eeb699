import { coordinatesOf, neighbourIndex, neighbourOffsets, perAxis } from "../grid.js";
import { mapped } from "../host-arrays.js";

/** Sweeps the whole image once per step. `seeds` is a label image. */
export function modelGrowRegions({ data, shape }, seeds, options = {}) {
  const { tolerance = 0, maxDistance = Infinity, connectivity = shape.length, mask } = options;
  const spacing = perAxis(options.spacing ?? 1, shape.length);
  const offsets = neighbourOffsets(shape.length, connectivity);
  const points = Array.from(data, (_, voxel) => coordinatesOf(voxel, shape));
  const allowed = [...data.keys()].filter((voxel) => !mask || mask.data[voxel]);
  const planted = allowed.filter((voxel) => seeds.data[voxel] > 0);
  const origins = new Map(planted.map((voxel) => [voxel, voxel]));
  const means = new Map();
  for (const label of new Set(seeds.data)) {
    const own = planted.filter((voxel) => seeds.data[voxel] === label);
    means.set(label, own.reduce((sum, voxel) => sum + data[voxel], 0) / own.length);
  }

  const bestOffer = (voxel) =>
    offsets
      .map((offset) => origins.get(neighbourIndex(points[voxel], offset, shape)))
      .filter((seed) => seed !== undefined && Math.abs(data[voxel] - means.get(seeds.data[seed])) <= tolerance)
      .map((seed) => {
        const square = spacing.reduce(
          (sum, by, axis) => sum + (by * (points[voxel][axis] - points[seed][axis])) ** 2,
          0,
        );
        return { voxel, seed, square };
      })
      .filter(({ square }) => square <= maxDistance ** 2)
      .sort((a, b) => a.square - b.square || seeds.data[a.seed] - seeds.data[b.seed] || a.seed - b.seed)[0];
  for (let step = 1; ; step++) {
    const offers = allowed.flatMap((voxel) => (origins.has(voxel) ? [] : (bestOffer(voxel) ?? [])));
    if (offers.length === 0) return mapped(seeds, "int32", (_, voxel) => seeds.data[origins.get(voxel)] ?? 0);
    const radius = (step * Math.min(...spacing)) / 2;
    for (const { voxel, seed, square } of offers) if (square <= radius ** 2) origins.set(voxel, seed);
  }
}
