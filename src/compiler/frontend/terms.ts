/**
 * What an expression evaluates to while a kernel is compiled. The front end runs the function's syntax tree like an
 * interpreter: whatever is known by then stays a plain JavaScript value, and the rest leaves IR behind.
 */
import type { Function as FunctionNode } from "acorn";
import type { DType, RealType } from "../../dtype.js";
import type { Memory, ScalarType, Value, Variable } from "../ir.js";
import type { ParsedFunction } from "./parse.js";
import type { Scope } from "./scope.js";

export type Static = number | bigint | boolean | string | null | undefined;
export type Term = Static | readonly Term[] | Typed | Weak | Fields | ArrayTerm | Range | Closure | Intrinsic;

/** A number or truth value that only the running kernel knows. */
export class Typed {
  constructor(
    readonly value: Value,
    /** A float that was rounded to a whole number, and so may index an array. */
    readonly rounded = false,
  ) {}
}

/** "whole" becomes int32 and "fraction" a float when left alone. "open", a number argument, suits either kind. */
export type Weakness = "whole" | "open" | "fraction";

/** A number that takes its type from whatever it meets. */
export class Weak {
  constructor(
    readonly weakness: Weakness,
    readonly as: (type: ScalarType) => Value,
    /** Set on `a / b` of integers, so that rounding it can divide exactly. */
    readonly ratio?: readonly [Term, Term],
  ) {}
}

export class Fields {
  constructor(
    readonly description: string,
    readonly entries: Readonly<Record<string, Term | Getter>>,
  ) {}
}

/** Merges entries into a hash table. In a plain object, the engine would derive a new layout for each added name. */
export function tableOf(...parts: readonly Fields["entries"][]): Fields["entries"] {
  return Object.assign(Object.create(null), ...parts);
}

/** A field that is worked out, or refused, only when it is used. */
export class Getter {
  constructor(readonly get: () => Term) {}
}

/** A local array that lives in variables until an index that is unknown at compile time forces it into memory. */
export interface Registers {
  readonly space: "registers";
  readonly dtype: RealType;
  readonly variables: readonly Variable[];
  readonly key: string;
}

/** Where a view's elements are in its buffer, counted in elements. Without `stride` they are in C order. */
export interface Placement {
  offset(): Value;
  stride?(axis: number): Value;
}

export class ArrayTerm {
  /** Its `get`, `shape` and the like, once one of them was asked for. */
  members: Fields | undefined;

  constructor(
    readonly name: string,
    readonly dtype: DType,
    readonly storage: Memory | Registers,
    readonly rank: number,
    /** The length of one axis, or without an axis the number of elements. */
    readonly extent: (axis?: number) => Term,
    readonly placement?: Placement,
  ) {}
}

export class Range {
  constructor(
    readonly begin: Term,
    readonly end: Term,
  ) {}
}

export class Closure {
  constructor(
    readonly source: ParsedFunction,
    readonly node: FunctionNode,
    readonly scope: Scope,
    /** Helpers receive `k` ahead of the caller's arguments. */
    readonly isHelper: boolean,
  ) {}
}

export class Intrinsic {
  constructor(
    readonly call: (...args: Term[]) => Term,
    /** A direct call with more arguments is a mistake, such as a step for a range. `map` may still pass more. */
    readonly mostArguments = Infinity,
    readonly remedy = "Leave out the rest.",
  ) {}
}

export function isStatic(term: Term): term is Static {
  return term === null || typeof term !== "object";
}

export function isTuple(term: Term): term is readonly Term[] {
  return Array.isArray(term);
}

/** A list or an object. */
export type Container = readonly Term[] | Fields;

export function isContainer(term: Term): term is Container {
  return isTuple(term) || term instanceof Fields;
}

/** Whether a term is a number or a truth value, which is all that the device can hold. */
export function isScalar(term: Term): boolean {
  if (typeof term === "object") return term instanceof Typed || term instanceof Weak;
  return typeof term !== "string" && term !== undefined;
}

export function describeTerm(term: Term): string {
  if (isStatic(term)) return typeof term === "string" ? `the text "${term}"` : String(term);
  if (isTuple(term)) return `a list of ${term.length}`;
  if (term instanceof Typed) return `${term.value.type.startsWith("int") ? "an" : "a"} ${term.value.type} value`;
  if (term instanceof Weak) return "a number";
  if (term instanceof ArrayTerm) return `the array \`${term.name}\``;
  if (term instanceof Fields) return term.description;
  return term instanceof Range ? "a range" : "a function";
}
