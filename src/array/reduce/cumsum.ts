/**
 * Running sums. A long axis is cut into stretches, whose totals are reduced and then summed up in the same way. Each
 * stretch adds its own running sums to what lies before it, so no error builds up along the axis.
 */
import type { In, Int, Out } from "../../compiler/language.js";
import { type DType, isComplex, partCount, partType, type RealType } from "../../dtype.js";
import { ceilDivide, linesAlong } from "../../shape.js";
import { requireAxis, requireOptions } from "../arguments.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { writeResult } from "../output.js";
import { asPreciseAs } from "../promotion.js";
import { View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import { runReducer } from "./passes.js";
import { stateType } from "./reducer.js";
import { requireWorkingType } from "./reduction.js";
import { type Summed, summedType, summing } from "./sums.js";
import { GPU, SCAN_RUN } from "./tuning.js";

/** The options of `cumsum`. */
export interface CumsumOptions<D extends DType = DType, Out extends DType = D> {
  /** The axis to sum along. Left out, the array is flattened. */
  axis?: number | null;
  /** What the elements are converted to, and the result's dtype. */
  dtype?: D;
  /** Receives the result. */
  out?: NDArray<Out>;
}

const SUM_TYPE = { sumType: "int32" as RealType };

/** A thread for each stretch of each column. */
const cumulateRuns = libraryKernel(
  function cumulateRuns(k, source: In<DType, 3>, totals: In<DType, 3> | number, target: Out<DType, 3>) {
    const [row, stretch, column] = k.index;
    const [, length, width] = source.shape;
    const count = Math.min(length - stretch * k.run, k.run);
    const first = (row * length + stretch * k.run) * width + column;
    let sum = k.cast(k.sumType, 0);
    const before = k.isArray(totals) && stretch > 0 ? totals.get(row, stretch - 1, column) : sum;
    for (let done = 0; done < count; done += k.loads) {
      const loaded = k.unroll(k.loads).map((load) => source[first + Math.min(done + load, count - 1) * width]);
      for (const load of k.unroll(k.loads)) {
        sum += k.cast(target.dtype, loaded[load]);
        if (done + load < count) target[first + (done + load) * width] = before + sum;
      }
    }
  },
  { constants: { ...SUM_TYPE, run: SCAN_RUN, loads: GPU.quadLoads } },
);

/**
 * For few columns on a GPU, where those threads would be far apart in memory. A group takes one stretch, or several
 * whole rows, through shared memory, with `depth` threads along each column.
 */
const cumulateTiles = libraryKernel(
  function cumulateTiles(
    k,
    source: In<DType, 3>,
    totals: In<DType, 3> | number,
    target: Out<DType, 3>,
    depth: Int,
    rowsPerGroup: Int,
  ) {
    const [band, stretch] = k.group;
    const [allRows, length, width] = source.shape;
    const rows = Math.min(allRows - band * rowsPerGroup, rowsPerGroup);
    const span = Math.min(length - stretch * depth * k.run, depth * k.run);
    const first = (band * rowsPerGroup * length + stretch * depth * k.run) * width;
    const tile = k.shared(k.sumType, k.groupSize * k.run);
    for (const at of k.spread(rows * span * width)) tile[at] = k.cast(target.dtype, source[first + at]);
    k.barrier();

    const line = (k.thread / width) | 0;
    const row = (line / depth) | 0;
    const [turn, column] = [line - row * depth, k.thread - line * width];
    const own = (row * span + turn * k.run) * width + column;
    const count = row < rows ? span - turn * k.run : 0;
    let sum = k.cast(k.sumType, 0);
    let before = k.isArray(totals) && stretch > 0 ? totals.get(band, stretch - 1, column) : sum;
    const running = k.unroll(k.run).map((step) => {
      if (step < count) sum += tile[own + step * width];
      return sum;
    });

    const sums = k.shared(k.sumType, k.groupSize);
    for (let distance = 1; distance < depth; distance *= 2) {
      sums[k.thread] = sum;
      k.barrier();
      if (turn >= distance) sum += sums[k.thread - distance * width];
      k.barrier();
    }
    sums[k.thread] = sum;
    k.barrier();
    if (turn > 0) before += sums[k.thread - width];
    for (const step of k.unroll(k.run)) if (step < count) tile[own + step * width] = before + running[step];
    k.barrier();
    for (const at of k.spread(rows * span * width)) target[first + at] = tile[at];
  },
  { constants: { ...SUM_TYPE, run: GPU.tileRun }, groupSize: GPU.threads },
);

/** Along the middle axis of two real, contiguous arrays of three axes. */
function cumulate(work: Workspace, source: View, target: View): void {
  const [rows, length, width] = source.shape;
  const sumType = stateType(target.dtype as RealType);
  const usesTiles = work.device.capabilities.wideGroups && width < GPU.neighbours;
  const depth = Math.min(ceilDivide(length, GPU.tileRun), Math.floor(GPU.threads / width));
  const span = usesTiles ? depth * GPU.tileRun : SCAN_RUN;
  const stretches = ceilDivide(length, span);

  let totals: View | number = 0;
  if (stretches > 1) {
    // No sum depends on the total of the last stretch, which is the only one that may be short.
    const whole = source.with([rows, stretches - 1, span, width], [length * width, span * width, width, 1]);
    const [apart, running] = [0, 1].map(() =>
      work.empty([rows, stretches - 1, width], sumType).viewFor(work.operation),
    );
    runReducer(work, summing(target.dtype), { source: whole, axes: [2], target: apart });
    if (stretches > 2) cumulate(work, apart, running);
    totals = stretches > 2 ? running : apart;
  }
  if (usesTiles) {
    const rowsPerGroup = stretches > 1 ? 1 : Math.floor(GPU.threads / (depth * width));
    const grid = [ceilDivide(rows, rowsPerGroup), stretches];
    cumulateTiles.with({ sumType }).launch(grid, source, totals as never, target, depth, rowsPerGroup);
  } else {
    cumulateRuns.with({ sumType }).launch([rows, stretches, width], source, totals as never, target);
  }
}

/** The sum of each element and all before it along an axis. Integers are summed in 64 bits. */
export function cumsum<A extends DType, D extends DType = Summed<A>, Out extends DType = D>(
  a: NDArray<A>,
  options: CumsumOptions<D, Out> = {},
): NDArray<NoInfer<Out>> {
  using work = new Workspace("cumsum");
  const view = work.view("a", a, ANY_ARRAY);
  requireOptions("cumsum", options, ["axis", "dtype", "out"]);
  const shape = (options.axis ?? null) === null ? [a.size] : view.shape;
  const axis = requireAxis("cumsum", options.axis ?? 0, shape.length);
  const dtype = requireWorkingType(work, view, options.dtype ?? asPreciseAs(options.out, summedType(a.dtype)));

  return writeResult(work, { out: options.out, shape, dtype, inputs: [view], needsPlain: true }, (target) => {
    const [outer, length, inner] = linesAlong(shape, axis);
    // The two parts of complex numbers are summed as two columns.
    const lengths = [outer, length, inner * partCount(dtype)];
    const asColumns = (whole: View): View =>
      new View(whole.storage, partType(whole.dtype), lengths, undefined, whole.offset * partCount(dtype));
    let source: View = view.isContiguous ? view : work.plain(view).viewFor("cumsum");
    if (isComplex(dtype) && !isComplex(a.dtype)) source = work.plain(source).astype(dtype).viewFor("cumsum");
    cumulate(work, asColumns(source), asColumns(target));
  });
}
