/** What a reduction computes, apart from the order in which a schedule does it. */
import type { In, Out, Thread } from "../../compiler/language.js";
import type { Complex, RealType } from "../../dtype.js";
import { unravelIndex } from "../unravel.js";

/** A real number as a list of one, a complex one as a list of two, or a reducer's state. */
export type Parts = readonly number[];

/** Its functions are in the kernel language. Reducers that have equal names and data must have equal functions. */
export interface Reducer {
  readonly name: string;
  /** The dtype of the result, or of its two parts. */
  readonly type: RealType;
  /** The dtypes of the state's parts, and their values before any element. */
  readonly stateTypes: readonly RealType[];
  readonly identity: Parts;
  /** Whether `lift` needs the element's place in C order among those that it is reduced with. */
  readonly needsPlace?: boolean;
  /** The state of one element. `centre` is what an earlier reduction gave for the same output. */
  lift(k: ReducerThread, element: Parts, centre: Parts, place: number): Parts;
  /** It must not matter how states are ordered or grouped, but for rounding. */
  merge(k: ReducerThread, a: Parts, b: Parts): Parts;
  finish(k: ReducerThread, state: Parts, count: number, divisor: number): Parts;
}

export interface PassConstants {
  readonly reducer: Reducer;
  /** The first pass reads elements and the last writes results. Between passes, each part of the state is an array. */
  readonly isFirst: boolean;
  readonly isLast: boolean;
}

type Called<Member> = Member extends (k: never, ...args: infer Args) => Parts ? (...args: Args) => Parts : Member;

export interface ReducerThread extends Thread, Omit<PassConstants, "reducer"> {
  readonly reducer: { readonly [Name in keyof Reducer]: Called<Reducer[Name]> };
}

/** How to find an element: where index 0 lies, the step along the reduced axis, and the steps along the others. */
export type Walk = readonly number[];

/** Narrow integers are kept as words, which are faster in shared memory. */
export function stateType(dtype: RealType): RealType {
  return /32|64/.test(dtype) ? dtype : "int32";
}

export function keepState(_k: ReducerThread, state: Parts): Parts {
  return state;
}

export function addStates(_k: ReducerThread, a: Parts, b: Parts): Parts {
  return a.map((value, part) => value + b[part]);
}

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

/** The kernel helpers that both schedules use. */
export const passHelpers = {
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
