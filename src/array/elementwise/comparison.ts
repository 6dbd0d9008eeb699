/** Comparisons. An integer is never rounded or wrapped to meet the other side, unless that is float64 or complex. */
import type { Thread } from "../../compiler/language.js";
import { type Complex, type DType, integerRange, itemSize } from "../../dtype.js";
import type { NDArray } from "../ndarray.js";
import type { View } from "../view.js";
import { Workspace } from "../workspace.js";
import type { Operand } from "./align.js";
import { libraryMap } from "./map.js";
import type { Binary, ElementwiseOptions } from "./signatures.js";
import { isExactArray, mapInto, TWO_OPERANDS, Ufunc } from "./ufunc.js";

type Relation<Value> = (k: Thread, a: Value, b: Value) => boolean;

/** The cases in which a comparison holds: `a` below `b`, equal to it, or above it. */
type Cases = "<" | "<=" | "=" | ">=" | ">" | "<>";

interface Mixed {
  readonly integerType: DType;
  /** One more than the greatest integer. */
  readonly limit: number;
  readonly isIntegerFirst: boolean;
}

/** Rounding the integer keeps the order, so only a tie needs a second look, for which the float is whole. */
function compareMixed(k: Thread & Mixed & { holds(a: number, b: number): boolean }, a: number, b: number): boolean {
  const [integer, float] = k.isIntegerFirst ? [a, b] : [b, a];
  const holds = (ofInteger: number, ofFloat: number): boolean =>
    k.isIntegerFirst ? k.holds(ofInteger, ofFloat) : k.holds(ofFloat, ofInteger);
  if (k.float32(integer) !== float) return holds(k.float32(integer), float);
  return float >= k.limit ? holds(0, 1) : holds(integer, k.cast(k.integerType, float) as number);
}

/** Any comparison of integers with any number is this one kernel. */
const inRange = /* @__PURE__ */ libraryMap(
  "inRange",
  (_: Thread, a: number, low: number, high: number, isInverted: boolean) => (low <= a && a <= high) !== isInverted,
);

/** The arguments of `inRange` for the integers of a dtype that compare so with `value`. */
function rangeOf(cases: Cases, value: number | bigint | boolean, dtype: DType, isValueFirst: boolean): Operand[] {
  const isInverted = cases === "<>";
  const none = [1, 0, isInverted];
  if (Number.isNaN(value)) return none;
  const whole = (round: (value: number) => number): bigint =>
    BigInt(typeof value === "number" ? round(Math.min(Math.max(value, -(2 ** 65)), 2 ** 65)) : value);
  const [floor, ceiling] = [whole(Math.floor), whole(Math.ceil)];
  const [least, greatest] = integerRange(dtype);
  const [from, to] = cases === "<" || cases === ">" ? [floor + 1n, ceiling - 1n] : [ceiling, floor];
  const isOpen = (side: string): boolean => !isInverted && cases.includes(side);
  const low = isOpen(isValueFirst ? ">" : "<") || from < least ? least : from;
  const high = isOpen(isValueFirst ? "<" : ">") || to > greatest ? greatest : to;
  return low <= high ? [low, high, isInverted] : none;
}

function comparison(name: string, cases: Cases, real: Relation<number>, complex?: Relation<Complex>): Binary<"bool"> {
  const ufunc = new Ufunc(name, TWO_OPERANDS, { rule: "bool", real, complex });
  // A kernel's own comparisons of integers are exact, whatever their signs.
  const ofIntegers = libraryMap(name, real);
  const ofMixed = libraryMap<Mixed>(name, compareMixed, { holds: real });

  return ((a: unknown, b: unknown, options?: ElementwiseOptions): NDArray => {
    using work = new Workspace(name);
    const operands = ufunc.operands(work, [a, b], options);
    const dtype = ufunc.typeFor(operands, options);
    const out = options?.out;
    const place = operands.findIndex(isExactArray);
    if (place < 0) return ufunc.run(work, operands, dtype, out);

    const [integers, other] = [operands[place] as View, operands[1 - place]];
    if (typeof other !== "object") {
      const range = rangeOf(cases, other, integers.dtype, place === 1);
      return mapInto(work, inRange(), TWO_OPERANDS, [integers, ...range], "bool", out);
    }
    if (isExactArray(other)) return mapInto(work, ofIntegers(), TWO_OPERANDS, operands, "bool", out);
    if (dtype !== "float32" || itemSize(integers.dtype) < 4) return ufunc.run(work, operands, dtype, out);
    const limit = Number(integerRange(integers.dtype)[1] + 1n);
    const map = ofMixed({ integerType: integers.dtype, limit, isIntegerFirst: place === 0 });
    return mapInto(work, map, TWO_OPERANDS, operands, "bool", out);
  }) as Binary<"bool">;
}

/** `a < b`, which is false if either is NaN. */
export const less = /* @__PURE__ */ comparison("less", "<", (_, a, b) => a < b);
/** `a <= b`, which is false if either is NaN. */
export const lessEqual = /* @__PURE__ */ comparison("lessEqual", "<=", (_, a, b) => a <= b);
/** `a > b`, which is false if either is NaN. */
export const greater = /* @__PURE__ */ comparison("greater", ">", (_, a, b) => a > b);
/** `a >= b`, which is false if either is NaN. */
export const greaterEqual = /* @__PURE__ */ comparison("greaterEqual", ">=", (_, a, b) => a >= b);

/** `a == b`, which is false if either is NaN. */
export const equal = /* @__PURE__ */ comparison(
  "equal",
  "=",
  (_, a, b) => a === b,
  (_, a, b) => a.re === b.re && a.im === b.im,
);

/** `a != b`, which is true if either is NaN. */
export const notEqual = /* @__PURE__ */ comparison(
  "notEqual",
  "<>",
  (_, a, b) => a !== b,
  (_, a, b) => a.re !== b.re || a.im !== b.im,
);
