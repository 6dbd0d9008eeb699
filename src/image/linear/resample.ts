/** Resampling along one axis. The host works out the taps in float64, so they are right on axes of any length. */

import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { linesAlong } from "../../shape.js";
import type { Border, BorderMode } from "../border.js";

export type SplineOrder = 0 | 1 | 3;

/** The index that stands for `cval`. */
const OUTSIDE = -1;

const resampleLines = libraryKernel(
  function resampleLines(
    k,
    source: In<DType, 3>,
    indices: In<"int32", 2>,
    weights: In<DType, 2>,
    cval: number,
    target: Out<DType, 3>,
  ) {
    const place = k.index[k.axis];
    const [z, y, x] = k.index;
    const samples = k.unroll(k.taps).map((tap) => {
      const index = indices.get(tap, place);
      const from = k.fills ? Math.max(index, 0) : index;
      const sample = k.cast(target.dtype, k.axis === 1 ? source.get(z, from, x) : source.get(z, y, from));
      return k.fills && index < 0 ? cval : sample;
    });
    if (k.taps === 1) target.set(z, y, x, samples[0]);
    else {
      const factors = k.unroll(k.taps).map((tap) => weights.get(tap, place));
      target.set(z, y, x, k.dot(samples, factors));
    }
  },
  { constants: { axis: 1, taps: 1, fills: false } },
);

/** The B-spline's weights for the samples around a position that lies `t` past one of them. */
function splineWeights(order: SplineOrder, t: number): number[] {
  const u = 1 - t;
  if (order < 3) return order === 0 ? [1] : [u, t];
  return [u ** 3 / 6, 2 / 3 - t * t * (1 - t / 2), 2 / 3 - u * u * (1 - u / 2), t ** 3 / 6];
}

function sampleFor(index: number, length: number, mode: BorderMode): number {
  if (index >= 0 && index < length) return index;
  if (mode === "constant") return OUTSIDE;
  if (mode === "nearest" || length === 1) return index < 0 ? 0 : length - 1;
  if (mode === "wrap") return sampleFor(index - Math.sign(index) * length, length, mode);
  const gap = mode === "reflect" ? 1 : 0;
  return sampleFor(index < 0 ? -index - gap : 2 * length - 2 + gap - index, length, mode);
}

export interface Sampling extends Border {
  readonly order: SplineOrder;
  /** Where an output lies in the source, or undefined if it is `cval`. */
  positionOf(output: number): number | undefined;
}

/** Order 0 copies the nearest sample, and of two the later. */
export function resample(
  work: Workspace,
  source: NDArray,
  target: NDArray,
  axis: number,
  { order, mode, cval, positionOf }: Sampling,
): void {
  const [outer, length, inner] = linesAlong(source.shape, axis);
  const count = target.shape[axis];
  const taps = order + 1;
  const indices = new Int32Array(taps * count);
  const weights = new Float64Array(taps * count);
  for (let output = 0; output < count; output++) {
    const position = positionOf(output);
    const base = Math.floor((position ?? 0) + (order === 0 ? 0.5 : 0));
    const factors = splineWeights(order, (position ?? 0) - base);
    for (let tap = 0; tap < taps; tap++) {
      indices[tap * count + output] =
        position === undefined ? OUTSIDE : sampleFor(base - (order >> 1) + tap, length, mode);
      weights[tap * count + output] = factors[tap];
    }
  }

  const lines = (samples: number): number[] => (inner > 1 ? [outer, samples, inner] : [1, outer, samples]);
  using table = work.upload(indices, "int32", [taps, count]);
  using factors = order === 0 ? undefined : work.upload(weights, target.dtype, [taps, count]);
  using from = source.reshape(lines(length));
  using to = target.reshape(lines(count));
  resampleLines
    .with({ axis: inner > 1 ? 1 : 2, taps, fills: indices.includes(OUTSIDE) })
    .launch(to.shape, from, table, factors ?? table, cval, to);
}
