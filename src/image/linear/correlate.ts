import { requireOptions } from "../../array/arguments.js";
import { copyElements } from "../../array/elementwise/map.js";
import { type HostArray, type NestedValues, toHostArray } from "../../array/host-data.js";
import { kernelShape, libraryKernel } from "../../array/kernel.js";
import { NDArray } from "../../array/ndarray.js";
import { flip } from "../../array/shapes/axes.js";
import { Workspace } from "../../array/workspace.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { ceilDivide, describeShape, padTo3D, roundUp } from "../../shape.js";
import { requireLeads } from "../rules.js";
import { asVolume, IMAGE } from "../volume.js";
import { extend } from "./extend.js";
import { type Filtered, type FilterOptions, filteredType, requireBorder, writeFiltered } from "./filter.js";

export interface CorrelateOptions<D extends DType = DType> extends FilterOptions<D> {
  /** Moves the weights towards lower indices, or in a convolution higher ones, for all axes or for each. Default 0. */
  origin?: number | readonly number[];
}

type Weights = NDArray | HostArray | readonly NestedValues[];

/** Outputs per thread, in a column. */
const RUN = { gpu: 16, cpu: 8 };
/** The most rows of weights that share one load of a column's samples. Odd numbers up to this are compiled. */
const MOST_TAPS = 7;

/** Neighbouring threads take neighbouring columns, so that accesses are coalesced or run as SIMD lanes. */
const correlateColumns = libraryKernel(
  function correlateColumns(k, extended: In<DType, 3>, weights: In<DType, 3>, target: Out<DType, 3>) {
    const [z, run, x] = k.index;
    const [planes, rows, columns] = weights.shape;
    const [, height, pitch] = extended.shape;
    // The last run overlaps the one before it, and writes the same values there.
    const top = Math.min(run * k.run, target.shape[1] - k.run);
    const outputs = k.unroll(k.run);
    const sums = k.local(target.dtype, k.run);
    for (let plane = 0; plane < planes; plane++) {
      for (let row = 0; row < rows; row += k.taps) {
        const corner = ((z + plane) * height + top + row) * pitch + x;
        for (let column = 0; column < columns; column++) {
          const factors = k.unroll(k.taps).map((tap) => weights.get(plane, Math.min(row + tap, rows - 1), column));
          const samples = k.unroll(k.run + k.taps - 1).map((step) => extended[corner + column + step * pitch]);
          for (const tap of k.unroll(k.taps)) {
            if (factors[tap] !== 0 && (tap === 0 || row + tap < rows))
              for (const j of outputs) sums[j] = k.fma(factors[tap], samples[tap + j], sums[j]);
          }
        }
      }
    }
    for (const j of outputs) target.set(z, top + j, x, sums[j]);
  },
  { constants: { run: 1, taps: 1 } },
);

/**
 * The weighted sum around each voxel, as `scipy.ndimage.correlate` gives it. The weights have the image's rank and any
 * size; their centre is at half their length, rounded down. The default mode is "reflect". Integers become float32 and
 * keep their range. A weight of 0 does not spread a NaN.
 */
export function correlate<D extends DType>(
  image: NDArray<D>,
  weights: Weights,
  options: CorrelateOptions<D> = {},
): NDArray<Filtered<D>> {
  return applyWeights("correlate", image, weights, options);
}

/** As `correlate`, with the weights mirrored about their centre: `scipy.ndimage.convolve`. */
export function convolve<D extends DType>(
  image: NDArray<D>,
  weights: Weights,
  options: CorrelateOptions<D> = {},
): NDArray<Filtered<D>> {
  return applyWeights("convolve", image, weights, options);
}

function applyWeights<D extends DType>(
  operation: "correlate" | "convolve",
  image: NDArray<D>,
  weights: Weights,
  options: CorrelateOptions<D>,
): NDArray<Filtered<D>> {
  using work = new Workspace(operation);
  const source = work.borrow("image", image, IMAGE);
  const dtype = filteredType(source);
  const onDevice = weights instanceof NDArray ? weights : uploadWeights(work, weights, dtype);
  requireOptions(operation, options, ["mode", "cval", "origin", "out"]);
  const given = work.borrow("weights", onDevice, { ranks: [source.ndim, source.ndim] });
  if (given.size === 0) {
    const received = `of shape ${describeShape(given.shape)}`;
    throw new ArgumentError(operation, { argument: "weights", expected: "at least one number", received });
  }
  const border = requireBorder(operation, options, "reflect");
  const mirrors = operation === "convolve";
  const leads = requireLeads(operation, options.origin, given.shape).map((lead, axis) =>
    mirrors ? given.shape[axis] - 1 - lead : lead,
  );

  return writeFiltered(work, source, options.out, (target) => {
    const factors = work.empty(given.shape, dtype);
    copyElements(factors.viewFor(operation), (mirrors ? flip(given) : given).viewFor(operation));
    const [depth, height, width] = padTo3D(source.shape, 1);
    const [planes, rows, columns] = padTo3D(given.shape, 1);
    const fullRun = RUN[kernelShape(work.device.capabilities)];
    const run = height >= fullRun ? fullRun : 1;
    const taps = ceilDivide(rows, ceilDivide(rows, MOST_TAPS)) | 1;
    const shape = [depth + planes - 1, height + roundUp(rows, taps) - 1, width + columns - 1];
    const extended = extend(work, asVolume(source), shape, padTo3D(leads, 0), border);
    const grid = [depth, ceilDivide(height, run), width];
    correlateColumns
      .with({ run, taps })
      .launch(grid, extended, asVolume(factors), asVolume(work.borrow("out", target)));
  });
}

function uploadWeights(work: Workspace, weights: unknown, dtype: FloatType): NDArray {
  try {
    return work.device.array(toHostArray(work.operation, weights, { dtype }));
  } catch (error) {
    if (!(error instanceof ArgumentError)) throw error;
    const expected = "a device array, a host array, or nested lists of real numbers with equal lengths";
    throw new ArgumentError(work.operation, { argument: "weights", expected, received: describeValue(weights) });
  }
}
