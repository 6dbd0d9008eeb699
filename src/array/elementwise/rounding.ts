/** Rounding, and division that rounds. */
import type { Bound } from "../../compiler/language.js";
import { type Complex, type DType, integerRange, isInexact } from "../../dtype.js";
import { requireNumber, wholeFrom } from "../arguments.js";
import type { Common } from "../promotion.js";
import { Workspace } from "../workspace.js";
import type { ArrayOrScalar, ElementwiseOptions, Result } from "./signatures.js";
import { binary, type Elements, OPTION_NAMES, Ufunc, unary } from "./ufunc.js";

const HELPERS = { closestQuotient, nearestEven, roundFloat };

interface Rounding extends Elements, Bound<typeof HELPERS> {}

/** `a / b` after a step of Newton's method, since WebGPU may miss even a quotient that is exact. */
function closestQuotient(k: Elements, a: number, b: number): number {
  const quotient = a / b;
  if (k.format().width === 64) return quotient;
  const [high, low] = k.exactProduct(quotient, b);
  const correction = (k.add(a, -high) - low) / b;
  // The product is exact only while none of its terms overflows or underflows.
  return Math.abs(a) > 2 ** -78 && Math.abs(correction) < Infinity ? quotient + correction : quotient;
}

function nearestEven(_: Elements, a: number): number {
  const nearest = Math.round(a);
  return nearest - a === 0.5 && Math.floor(nearest * 0.5) !== nearest * 0.5 ? nearest - 1 : nearest;
}

/** To a multiple of `scale` if `isCoarse`, and otherwise of its inverse. */
function roundFloat(k: Rounding, isCoarse: boolean, a: number, scale: number): number {
  if (scale === 1) return k.nearestEven(a);
  const units = k.nearestEven(isCoarse ? k.closestQuotient(a, scale) : a * scale);
  if (units === 0) return units;
  return Math.abs(units) < Infinity ? (isCoarse ? units * scale : k.closestQuotient(units, scale)) : a;
}

function roundInteger(_: Elements, _isCoarse: boolean, a: number, unit: number): number {
  const below = Math.floor(a / unit);
  const rest = a - below * unit;
  return (rest > unit - rest || (rest === unit - rest && (below & 1) === 1) ? below + 1 : below) * unit;
}

/** NumPy's way: what the exact remainder leaves is a multiple of `b`, so its quotient is all but whole. */
function floorDivideFloats(k: Rounding, a: number, b: number): number {
  if (b === 0) return a / b;
  const rest = a % b;
  const quotient = k.closestQuotient(a - rest, b) - k.float(rest !== 0 && rest < 0 !== b < 0);
  if (quotient === 0) return k.timesSignOf(k.timesSignOf(0, a), b);
  const below = Math.floor(quotient);
  return quotient - below > 0.5 ? below + 1 : below;
}

/** Rounds down, and keeps the dtype. */
export const floor = /* @__PURE__ */ unary("floor", { rule: "same", real: (_: Elements, a: number) => Math.floor(a) });
/** Rounds up, and keeps the dtype. */
export const ceil = /* @__PURE__ */ unary("ceil", { rule: "same", real: (_: Elements, a: number) => Math.ceil(a) });
/** Rounds towards zero, and keeps the dtype. */
export const trunc = /* @__PURE__ */ unary("trunc", { rule: "same", real: (_: Elements, a: number) => Math.trunc(a) });

/** `a / b`, rounded down. An integer divided by 0 gives 0. */
export const floorDivide = /* @__PURE__ */ binary("floorDivide", {
  rule: "numeric",
  real: floorDivideFloats,
  integer: (_: Elements, a: number, b: number) => Math.floor(a / b),
  helpers: { closestQuotient },
});

/** What `floorDivide` leaves over. It has the sign of `b`. */
export const remainder = /* @__PURE__ */ binary("remainder", {
  rule: "numeric",
  real: (k: Elements, a: number, b: number) => {
    const rest = a % b;
    return rest === 0 ? k.timesSignOf(0, b) : rest < 0 !== b < 0 ? rest + b : rest;
  },
  integer: (_: Elements, a: number, b: number) => {
    const rest = a % b;
    return rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest;
  },
});

/** JavaScript's `%`. It has the sign of `a`. */
export const fmod = /* @__PURE__ */ binary("fmod", {
  rule: "numeric",
  real: (_: Elements, a: number, b: number) => a % b,
});

const rounder = /* @__PURE__ */ new Ufunc("round", ["decimals", "a", "decimals"], {
  rule: "same",
  flags: 1,
  real: roundFloat,
  integer: roundInteger,
  complex: (k: Rounding, isCoarse: boolean, a: Complex, scale: Complex) => ({
    re: k.roundFloat(isCoarse, a.re, scale.re),
    im: k.roundFloat(isCoarse, a.im, scale.re),
  }),
  helpers: HELPERS,
});

/** The options of `round`. */
export interface RoundOptions<Out extends DType = DType, Asked extends DType = DType>
  extends ElementwiseOptions<Out, Asked> {
  /** Places after the point, or before it if negative. Default 0. */
  decimals?: number;
}

/** Rounds to the nearest multiple of a power of ten, by default 1. Halves go to the even neighbour. */
export function round<A extends ArrayOrScalar, Out extends DType = never, Asked extends DType = never>(
  a: A,
  options: RoundOptions<Out, Asked> = {},
): Result<Out, Asked, Common<A, A>> {
  using work = new Workspace("round");
  const operands = rounder.operands(work, [false, a], options, ["decimals", ...OPTION_NAMES]);
  const decimals = requireNumber("round", "decimals", options.decimals ?? 0, wholeFrom(-308, 308));
  const dtype = rounder.typeFor(operands, options);
  const scale = isInexact(dtype) ? Number(`1e${Math.abs(decimals)}`) : integerUnit(decimals, dtype);
  return rounder.run(work, [decimals < 0, operands[1], scale], dtype, options.out) as Result<Out, Asked, Common<A, A>>;
}

/** Of a unit that the dtype cannot hold, it holds no multiple but 0. */
function integerUnit(decimals: number, dtype: DType): bigint {
  const unit = 10n ** BigInt(Math.max(-decimals, 0));
  return unit <= integerRange(dtype)[1] ? unit : 0n;
}
