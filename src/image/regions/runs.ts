/**
 * A pass over the voxels that sums up all labels at once. A thread takes a run along one axis, sums in registers, and
 * enters its totals only when the label changes.
 */
import { deviceGroup, kernelShape } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Bound, In, Out, Thread } from "../../compiler/language.js";
import type { DType, TypedArray } from "../../dtype.js";
import { ceilDivide, type Shape, sizeOf } from "../../shape.js";
import { ROW_HELPERS } from "../label-rows.js";
import { ravelIndex, unravel } from "../volume.js";
import { type LedgerShape, shapeLedger, type TableFormat, withLedger } from "./ledger.js";

/** Voxels per run. Over this many, sums of 16-bit intensities and their moments stay within int32. */
const RUN = 64;
/** The runs per group, and how many voxels a thread loads before it looks at the first: a power of two. */
const SHAPES = { gpu: { share: 256, batch: 4 }, cpu: { share: 1024, batch: 1 } };

interface Walk {
  readonly axis: number;
  readonly share: number;
  readonly batch: number;
  readonly ledger: LedgerShape;
}

/** The voxels of one label within a run, which lie `step` voxels from its origin. Other labels end it; 0 does not. */
export interface Stretch {
  readonly origin: readonly number[];
  readonly count: number;
  readonly stepSum: number;
  readonly firstStep: number;
  readonly lastStep: number;
}

export interface Tally {
  /** What `begin` and `add` get as the value of a voxel. */
  load(index: number): number;
  begin(row: number, value: number): void;
  add(value: number, step: number, origin: readonly number[]): void;
  /** A list of values per table. */
  totals(stretch: Stretch): readonly (readonly number[])[];
}

const HELPERS = { ...ROW_HELPERS, ravelIndex, unravel, withLedger };

function walkRuns(
  k: Thread & Bound<typeof HELPERS> & Walk & { RUN: number },
  labels: In<DType, 3>,
  ids: In,
  tables: readonly Out[],
  tally: Tally,
): void {
  const { axis, share, batch } = k;
  const grid = labels.shape.map((length, along) => (along === axis ? (((length - 1) / k.RUN) | 0) + 1 : length));
  const stride = [labels.shape[1] * labels.shape[2], labels.shape[2], 1][axis];
  const firstRun = k.group[0] * share;
  const runCount = Math.min(grid[0] * grid[1] * grid[2] - firstRun, share);

  k.withLedger(tables, (enter) => {
    for (let run = k.thread; run < runCount; run += k.groupSize) {
      const origin = k.unravel(firstRun + run, grid).map((place, along) => (along === axis ? place * k.RUN : place));
      const start = k.ravelIndex(origin, labels.shape);
      const length = Math.min(k.RUN, labels.shape[axis] - origin[axis]);
      const labelAt = (step: number): number => k.int32(labels[start + step * stride]);
      const valueAt = (step: number): number => tally.load(start + step * stride);
      let [label, row, count, stepSum, firstStep, lastStep] = [0, 0, 0, 0, 0, 0];
      const begin = (step: number, here: number, value: number): void => {
        [label, row, count, stepSum, firstStep] = [here, k.rowOf(ids, here), 0, 0, step];
        tally.begin(row, value);
      };
      const add = (step: number, value: number): void => {
        [count, stepSum, lastStep] = [count + 1, stepSum + step, step];
        tally.add(value, step, origin);
      };
      // This is most of the kernel's code, so either walk has it only once.
      const flush = (): void => enter(row, tally.totals({ origin, count, stepSum, firstStep, lastStep }));

      if (batch === 1) {
        for (let step = 0; step < length; ) {
          while (step < length && labelAt(step) === 0) step++;
          if (step === length) break;
          begin(step, labelAt(step), valueAt(step));
          for (; step < length; step++) {
            const here = labelAt(step);
            if (here === label) add(step, valueAt(step));
            else if (here !== 0) break;
          }
          flush();
        }
        continue;
      }

      // GPU threads keep in step, so that their loads lie side by side. One turn past the end flushes the last label.
      for (let first = 0; first < length; first += batch) {
        const steps = k.unroll(batch).map((turn) => Math.min(first + turn, length - 1));
        const [found, values] = [steps.map((step) => labelAt(step)), steps.map((step) => valueAt(step))];
        const isEmpty = found.every((here) => here === 0);
        const end = first + batch >= length ? length + 1 : isEmpty ? first : first + batch;
        for (let step = first; step < end; step++) {
          const [here, value] = [step < length ? found[step & (batch - 1)] : -1, values[step & (batch - 1)]];
          if (here !== 0 && here !== label) {
            if (count > 0) flush();
            if (here > 0) begin(step, here, value);
          }
          if (here > 0) add(step, value);
        }
      }
    }
  });
}

/** For the definition of a kernel that calls `k.walkRuns`. */
export const RUN_KERNEL = {
  constants: { RUN, ...({} as Walk) },
  helpers: { ...HELPERS, walkRuns },
  groupSize: deviceGroup,
};

/** Makes the tables, has `launch` queue such a kernel on them, and reads them. `labels` is a volume. */
export async function tallyTables(
  labels: NDArray,
  rowCount: number,
  formats: readonly TableFormat[],
  launch: (walk: Walk, grid: Shape, tables: NDArray[]) => void,
): Promise<TypedArray[]> {
  using scratch = labels.device.scope();
  const { capabilities } = scratch;
  const used = formats.map((format): TableFormat => (format.width > 0 ? format : { dtype: "int32", width: 0 }));
  const tables = used.map(({ dtype, width }) => scratch.zeros([rowCount * width], { dtype }));
  // GPU threads stand side by side along x, and a CPU thread walks along it.
  const axis = capabilities.wideGroups ? ([0, 1, 2].find((along) => labels.shape[along] >= RUN / 4) ?? 2) : 2;
  const runs = sizeOf(labels.shape.map((length, along) => (along === axis ? ceilDivide(length, RUN) : length)));
  const walk = { axis, ...SHAPES[kernelShape(capabilities)], ledger: shapeLedger(used, capabilities) };
  if (rowCount > 0) launch(walk, [ceilDivide(runs, walk.share)], tables);
  return await Promise.all(tables.map((table) => table.read()));
}
