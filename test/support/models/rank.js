// SciPy's rank filters, by sorting each window.
import { coordinatesOf, indexOf, perAxis, windowOffsets } from "../grid.js";
import { fromIndices } from "../host-arrays.js";
import { BORDERS } from "./gaussian.js";

/** A typed array sorts NaN last and -0 before 0. */
const PICKS = {
  minimumFilter: (sorted) => (Number.isNaN(sorted.at(-1)) ? Number.NaN : sorted[0]),
  maximumFilter: (sorted) => sorted.at(-1),
  medianFilter: (sorted) => sorted[sorted.length >> 1],
};

export const RANK_FILTERS = Object.keys(PICKS);

export function modelRankFilter(operation, { data, shape, dtype }, options) {
  const { size, footprint, mode = "reflect", cval = 0, origin = 0 } = options;
  const origins = perAxis(origin, shape.length);
  const offsets = windowOffsets(footprint?.shape ?? perAxis(size, shape.length)).filter(
    (_, cell) => !footprint || footprint.data[cell],
  );
  const window = new data.constructor(offsets.length);
  const fill = dtype.endsWith("int64") ? BigInt(cval) : cval;
  return fromIndices(shape, dtype, (index) => {
    const point = coordinatesOf(index, shape);
    for (let cell = 0; cell < offsets.length; cell++) {
      const source = point.map((at, axis) => BORDERS[mode](at + offsets[cell][axis] - origins[axis], shape[axis]));
      window[cell] = source.includes(undefined) ? fill : data[indexOf(source, shape)];
    }
    return PICKS[operation](window.sort());
  });
}
