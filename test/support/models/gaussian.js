// SciPy's gaussian_filter, in float64, written to be read rather than to be fast.
import { perAxis, sizeOf } from "../grid.js";
import { mapped } from "../host-arrays.js";
import { sum } from "../reductions.js";

const modulo = (at, period) => ((at % period) + period) % period;

/** Where each mode reads a position that may be outside the axis; undefined stands for `cval`. */
export const BORDERS = {
  nearest: (at, length) => Math.min(Math.max(at, 0), length - 1),
  reflect: (at, length) => Math.min(modulo(at, 2 * length), modulo(-1 - at, 2 * length)),
  mirror: (at, length) => (length === 1 ? 0 : Math.min(modulo(at, 2 * length - 2), modulo(-at, 2 * length - 2))),
  wrap: modulo,
  constant: (at, length) => (at >= 0 && at < length ? at : undefined),
};

export const MODES = Object.keys(BORDERS);

export function correlateAxis({ data, shape }, { axis, weights, mode, cval }) {
  const length = shape[axis];
  const stride = sizeOf(shape.slice(axis + 1));
  const radius = weights.length >> 1;
  const sources = Array.from({ length: length + 2 * radius }, (_, at) => BORDERS[mode](at - radius, length));
  const sums = new Float64Array(data.length);
  for (let index = 0; index < sums.length; index++) {
    const at = Math.floor(index / stride) % length;
    let weighted = 0;
    for (let tap = 0; tap < weights.length; tap++) {
      const source = sources[at + tap];
      weighted += weights[tap] * (source === undefined ? cval : data[index + (source - at) * stride]);
    }
    sums[index] = weighted;
  }
  return { data: sums, shape, dtype: "float64" };
}

function gaussianWeights(sigma, truncate) {
  const radius = Math.floor(truncate * sigma + 0.5);
  const samples = Array.from({ length: 2 * radius + 1 }, (_, tap) => Math.exp(-0.5 * ((tap - radius) / sigma) ** 2));
  const total = sum(samples);
  return samples.map((sample) => sample / total);
}

export function modelGaussian(image, { sigma = 1, mode = "nearest", cval = 0, truncate = 4 } = {}) {
  let blurred = mapped(image, "float64");
  for (const [axis, width] of perAxis(sigma, image.shape.length).entries()) {
    if (width > 0) blurred = correlateAxis(blurred, { axis, weights: gaussianWeights(width, truncate), mode, cval });
  }
  return mapped(blurred, image.dtype === "float64" ? "float64" : "float32");
}
