/**
 * Runs a reducer over any view where it lies. A pass reduces one axis, to a single state or to a few if it is long.
 * What is left is reduced in the same way, so the order of all merges follows from the shapes and the device alone.
 */
import { itemSize } from "../../dtype.js";
import { roundUp, sizeOf } from "../../shape.js";
import { contiguousStrides, type View } from "../view.js";
import type { Workspace } from "../workspace.js";
import { type Axis, longestOf, type Steps, simplifyAxes, UNIT_AXIS } from "./axes.js";
import { scheduleBlocks } from "./cpu.js";
import { scheduleTiles } from "./gpu.js";
import type { PassParameters, Walk } from "./pass-kernel.js";
import type { PassConstants, Reducer } from "./reducer.js";

export interface Pass {
  readonly reduced: Axis;
  /** At least one, outermost first. */
  readonly others: readonly Axis[];
  /** Where index 0 lies in the source. */
  readonly origin: number;
  readonly holdsWords: boolean;
}

export interface Schedule {
  /** How many states are left of the reduced axis. */
  readonly shares: number;
  /** The pass's other axes, in the order that the walks must have. */
  readonly others: readonly Axis[];
  launch(constants: PassConstants, args: PassParameters<View | 0, View>): void;
}

export interface Job {
  readonly source: View;
  /** Ascending. */
  readonly axes: readonly number[];
  /** Both have the source's shape without those axes. The target must not overlap the others. */
  readonly target: View;
  readonly centres?: View;
  /** What the reducer's divisor falls short of the count. */
  readonly ddof?: number;
}

/** All of a view's storage as a plain list, up to a multiple of four elements, for which the padding has room. */
function storageOf(view: View): View {
  const size = itemSize(view.dtype);
  return view.with([roundUp(Math.floor(view.storage.bytes / size), size === 4 ? 4 : 1)], undefined, 0);
}

function axesOf({ source, axes, target, centres }: Job, { needsPlace }: Reducer): Axis[] {
  const places = contiguousStrides(axes.map((axis) => source.shape[axis]));
  let kept = -1;
  const all = source.shape.map((length, axis): Axis => {
    const [stride, rank] = [source.strides[axis], axes.indexOf(axis)];
    if (rank >= 0) return { length, isReduced: true, steps: [stride, 0, 0, needsPlace ? places[rank] : 0] };
    kept++;
    return { length, isReduced: false, steps: [stride, target.strides[kept], centres?.strides[kept] ?? 0, 0] };
  });
  if (source.size > 0) return all;
  return [...all.filter(({ isReduced }) => !isReduced), { ...UNIT_AXIS, length: 0, isReduced: true }];
}

export function runReducer(work: Workspace, reducer: Reducer, job: Job): void {
  const { source, target, centres, ddof = 0 } = job;
  if (target.size === 0) return;
  const { capabilities } = source.storage.engine.backend;
  const count = source.size / target.size;
  const counts = [count, Math.max(count - ddof, 0)];

  const runPass = (sources: View[], given: Axis[], givenOrigins: Steps, isFirst: boolean): void => {
    const { axes, origins } = simplifyAxes(given, givenOrigins);
    const reduced = longestOf(axes.filter(({ isReduced }) => isReduced));
    const rest = axes.filter((axis) => axis !== reduced);
    const holdsWords = sources.every(({ dtype }) => itemSize(dtype) === 4);
    const pass = { reduced, others: rest.length > 0 ? rest : [UNIT_AXIS], origin: origins[0], holdsWords };
    const { shares, others, launch } = (capabilities.wideGroups ? scheduleTiles : scheduleBlocks)(pass, capabilities);
    const isLast = shares === 1 && !others.some(({ isReduced }) => isReduced);

    const walk = (operand: number): Walk => [
      origins[operand],
      reduced.steps[operand],
      ...others.map(({ steps }) => steps[operand]),
    ];
    const launchInto = (targets: View[], targetWalk: Walk): void =>
      launch({ reducer, isFirst, isLast }, [
        walk(0),
        targetWalk,
        walk(2),
        walk(3),
        counts,
        isFirst && centres ? storageOf(centres) : 0,
        ...sources.map(storageOf),
        ...targets.map(storageOf),
      ]);
    if (isLast) {
      launchInto([target], walk(1));
      return;
    }

    const left = [{ length: shares, isReduced: true, steps: UNIT_AXIS.steps }, ...others];
    const shape = left.map(({ length }) => length);
    const strides = contiguousStrides(shape);
    const states = reducer.stateTypes.map((dtype) => work.empty([sizeOf(shape)], dtype).viewFor(work.operation));
    launchInto(states, [0, ...strides]);
    const next = left.map(({ length, isReduced, steps }, place) => ({
      length,
      isReduced,
      steps: [strides[place], steps[1], 0, 0],
    }));
    runPass(states, next, [0, origins[1], 0, 0], false);
  };
  runPass([source], axesOf(job, reducer), [source.offset, target.offset, centres?.offset ?? 0, 0], true);
}
