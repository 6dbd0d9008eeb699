/** What the kernels of both schedules have in common. */
import type { Bound, Helper, In, Out, Thread } from "../../compiler/language.js";
import type { Complex } from "../../dtype.js";
import { type Launchable, libraryKernel } from "../kernel.js";
import { unravelIndex } from "../unravel.js";
import type { Parts, PassConstants, ReducerThread } from "./reducer.js";

/** How to find an element: where index 0 lies, the step along the reduced axis, and the steps along the others. */
export type Walk = readonly number[];

/** What both kernels take after their own sizes. `arrays` are those that are read, and then those that are written. */
export type PassParameters<Centres = In | number, Arrays = Out> = [
  source: Walk,
  target: Walk,
  centre: Walk,
  place: Walk,
  counts: Parts,
  centres: Centres,
  ...arrays: Arrays[],
];

function locate(k: Thread, [origin, , ...steps]: Walk, index: readonly number[]): number {
  let place = k.int32(origin);
  for (const axis of k.unroll(index.length)) place += index[axis] * steps[axis];
  return place;
}

function partsOf(_k: Thread, { dtype }: In, element: number | Complex): Parts {
  const isComplex = dtype === "complex64" || dtype === "complex128";
  return isComplex ? [(element as Complex).re, (element as Complex).im] : [element as number];
}

function asState(k: ReducerThread, parts: Parts): Parts {
  return k.reducer.stateTypes.map((dtype, part) => k.cast(dtype, parts[part]));
}

/** The arrays of a launch, as those that it reads and those that it writes. */
function splitArrays(k: ReducerThread, arrays: readonly Out[]): [In[], Out[]] {
  const read = k.isFirst ? 1 : k.reducer.stateTypes.length;
  return [k.unroll(read).map((place) => arrays[place]), k.unroll(read, arrays.length).map((place) => arrays[place])];
}

function loadState(_k: Thread, arrays: readonly In[], at: number): Parts {
  return arrays.map((array) => array[at]);
}

function storeState(k: Thread, arrays: readonly Out[], at: number, state: Parts): void {
  for (const part of k.unroll(arrays.length)) arrays[part][at] = state[part];
}

type HelpedThread = ReducerThread & {
  partsOf(array: In, element: number): Parts;
  asState(parts: Parts): Parts;
  storeState(arrays: readonly Out[], at: number, state: Parts): void;
};

/** The state of what was loaded from the pass's sources. */
function stateOf(k: HelpedThread, [source]: readonly In[], loaded: Parts, centre: Parts, place: number): Parts {
  return k.isFirst ? k.asState(k.reducer.lift(k.partsOf(source, loaded[0]), centre, place)) : loaded;
}

/** Merges 1, 2, 4, 8 or 16 states as a tree. */
function mergeBatch(k: ReducerThread, batch: readonly Parts[]): Parts {
  const halve = (states: readonly Parts[]): readonly Parts[] =>
    states.length === 1
      ? states
      : k.unroll(states.length / 2).map((pair) => k.reducer.merge(states[2 * pair], states[2 * pair + 1]));
  return halve(halve(halve(halve(batch))))[0];
}

function handOn(k: HelpedThread, targets: readonly Out[], at: number, state: Parts, [count, divisor]: Parts): void {
  if (k.isLast) {
    const parts = k.reducer.finish(state, count, divisor).map((part) => k.cast(k.reducer.type, part));
    targets[0][at] = parts.length === 1 ? parts[0] : ({ re: parts[0], im: parts[1] } as never);
  } else {
    k.storeState(targets, at, state);
  }
}

const helpers = {
  unravelIndex,
  locate,
  partsOf,
  asState,
  splitArrays,
  loadState,
  storeState,
  stateOf,
  mergeBatch,
  handOn,
};

export type PassThread = ReducerThread & Bound<typeof helpers>;

/** A schedule's kernel, as a function of the pass and of the values of the schedule's own constants `names`. */
export function passKernel(
  source: Helper,
  groupSize: number,
  names: readonly string[],
  fixed?: object,
): (constants: PassConstants, values: readonly (number | boolean)[]) => Launchable<unknown[]> {
  const variants = new Map<string, Launchable<unknown[]>>();
  return (pass, values) => {
    // `with` would turn the whole reducer into a key, which takes as long as the launch.
    const { name, type, stateTypes } = pass.reducer;
    const key = `${name} ${type} ${stateTypes} ${pass.isFirst} ${pass.isLast} ${values}`;
    if (!variants.has(key)) {
      const constants = { ...fixed, ...pass, ...Object.fromEntries(names.map((own, place) => [own, values[place]])) };
      variants.set(key, libraryKernel<unknown[]>(source as never, { constants, helpers, groupSize }));
    }
    return variants.get(key) as Launchable<unknown[]>;
  };
}
