/** `Math` in kernels. A call whose arguments are all known at compile time is left to the host. */
import { isFloat, isSigned } from "../../dtype.js";
import type { Value } from "../ir.js";
import { callFloatFunction, type FloatFunction } from "./float-math.js";
import type { Lowering } from "./lowering.js";
import { binary, roundRatio, toBitsValue } from "./operators.js";
import { randomFunction } from "./random.js";
import { Fields, Intrinsic, isStatic, type Term, Typed, Weak } from "./terms.js";
import { commonKind, exactKind, inCommonType, isWhole, kindOf, settle, toOwnValue, toValue } from "./typing.js";

type MathFunction = (...args: Term[]) => Term;

const UNARY_FLOAT_FUNCTIONS: readonly FloatFunction[] = [
  ...(["exp", "expm1", "log", "log2", "log10", "log1p", "cbrt", "f16round"] as const),
  ...(["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"] as const),
];

/** Call this at the top of the kernel's body. */
export function mathObject(lowering: Lowering): Fields {
  const runtime = runtimeFunctions(lowering);
  const host = Math as unknown as Record<string, number | MathFunction | undefined>;
  // Older hosts lack `f16round`.
  const names = new Set([...Object.getOwnPropertyNames(Math), ...Object.keys(runtime)]);
  const entries = [...names].map((name): [string, Term] => {
    const member = host[name];
    if (typeof member === "number") return [name, member];
    const call: MathFunction = (...args) => {
      const isKnown = name !== "random" && args.every((term) => isStatic(term) && typeof term !== "bigint");
      if (isKnown && member) return member(...args);
      if (!Object.hasOwn(runtime, name)) throw lowering.error(`Kernels do not have Math.${name}.`);
      return runtime[name](...args);
    };
    return [name, new Intrinsic(call)];
  });
  return new Fields("Math", Object.fromEntries(entries));
}

function runtimeFunctions(lowering: Lowering): Record<string, MathFunction> {
  const { ir } = lowering;
  const like = (value: Value, number: number): Value => ir.constant(value.type, number);
  const int32 = (term: Term): Value => ir.convert(toBitsValue(lowering, term), "int32");

  const rounded = (term: Term, round: (value: Value) => Value): Term =>
    isWhole(kindOf(lowering, term)) ? term : new Typed(round(toOwnValue(lowering, term)), true);

  const rounding =
    (op: "floor" | "ceil" | "trunc"): MathFunction =>
    (term) =>
      term instanceof Weak && term.ratio
        ? roundRatio(lowering, op, term.ratio)
        : rounded(term, (value) => ir.op(op, value));

  const extreme =
    (op: "min" | "max"): MathFunction =>
    (...terms) => {
      const fold = (a: Value, b: Value): Value => {
        const mayBeNaN = isFloat(b.type) && (b.op !== "constant" || Number.isNaN(b.value));
        return mayBeNaN ? ir.op("select", ir.op("ne", b, b), b, ir.op(op, a, b)) : ir.op(op, a, b);
      };
      return inCommonType(lowering, terms, (...values) => values.reduce(fold), exactKind(lowering, terms));
    };

  const unary = UNARY_FLOAT_FUNCTIONS.map((name): [string, MathFunction] => [
    name,
    (term) => callFloatFunction(lowering, name, [term]),
  ]);

  return {
    ...Object.fromEntries(unary),
    atan2: (y, x) => callFloatFunction(lowering, "atan2", [y, x]),
    hypot: (...terms) => callFloatFunction(lowering, "hypot", terms),
    random: randomFunction(lowering),
    floor: rounding("floor"),
    ceil: rounding("ceil"),
    trunc: rounding("trunc"),
    round: (term) =>
      rounded(term, (value) => {
        const below = ir.op("floor", value);
        const up = ir.op("le", like(value, 0.5), ir.op("sub", value, below));
        return ir.op("select", up, ir.op("ceil", value), below);
      }),
    min: extreme("min"),
    max: extreme("max"),
    abs: (term) =>
      inCommonType(lowering, [term], (value) =>
        isFloat(value.type) || isSigned(value.type) ? ir.op("abs", value) : value,
      ),
    sign: (term) =>
      inCommonType(lowering, [term], (value) => {
        const notPositive = ir.op("select", ir.op("lt", value, like(value, 0)), like(value, -1), value);
        return ir.op("select", ir.op("lt", like(value, 0), value), like(value, 1), notPositive);
      }),
    sqrt: (term) =>
      new Typed(ir.op("sqrt", toValue(lowering, term, settle(lowering, commonKind(lowering, [term], "fraction"))))),
    pow: (base, exponent) => binary(lowering, "**", base, exponent),
    fround: (term) => new Typed(toValue(lowering, term, "float32")),
    imul: (a, b) => new Typed(ir.op("mul", int32(a), int32(b))),
    clz32: (term) => new Typed(ir.op("clz", int32(term))),
  };
}
