/** What a reduction computes, apart from the order in which a schedule does it. */
import type { Thread } from "../../compiler/language.js";
import type { RealType } from "../../dtype.js";

/** A real number as a list of one, a complex one as a list of two, or a reducer's state. */
export type Parts = readonly number[];

/** Its functions are in the kernel language. Reducers with the same name and dtypes share their compiled kernels. */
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
