/** WGSL's spellings of the IR's types, constants and pure operations. */
import type { Constant, Pure, ScalarType, Value } from "../../../compiler/ir.js";
import { isWide } from "../../../compiler/scalar-types.js";
import { isFloat, isSigned } from "../../../dtype.js";

/** A `u32` that is 0, which no compiler can know. */
export const OPAQUE_ZERO = "opaqueZero";

export function typeName(type: ScalarType): string {
  if (isWide(type)) return "vec2u";
  return type === "bool" ? "bool" : isFloat(type) ? "f32" : isSigned(type) ? "i32" : "u32";
}

export function literal({ type, value }: Pick<Constant, "type" | "value">): string {
  if (type === "bool") return String(Boolean(value));
  if (isFloat(type)) {
    const [bits] = new Uint32Array(Float32Array.of(Number(value)).buffer);
    // An infinite or NaN constant is a compile error, and drivers fold `a + 0` and `a * 0` as if there were no -0 or NaN.
    return `bitcast<f32>(${bits}u${Number.isFinite(value) && value !== 0 ? "" : ` | ${OPAQUE_ZERO}`})`;
  }
  const word = (shift: bigint): string => `${BigInt.asUintN(32, BigInt(value) >> shift)}u`;
  if (isWide(type)) return `vec2u(${word(0n)}, ${word(32n)})`;
  return type === "int32" ? `i32(${value})` : word(0n);
}

const OPERATORS: Partial<Record<Pure["op"], string>> = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
  and: "&",
  or: "|",
  xor: "^",
  eq: "==",
  ne: "!=",
  lt: "<",
  le: "<=",
};

const CALLS: Partial<Record<Pure["op"], string>> = { popcount: "countOneBits", clz: "countLeadingZeros" };

export function expression(pure: Pure, operands: readonly string[]): string {
  const { op, type, args } = pure;
  const [a, b, c] = operands;
  if (op === "select") return `select(${c}, ${b}, ${a})`;
  if (op === "convert") return conversion(args[0].type, type, a);
  if (op === "bitcast") return `bitcast<${typeName(type)}>(${a})`;
  const special = isFloat(args[0].type)
    ? floatExpression(pure, operands)
    : isWide(args[0].type)
      ? wideExpression(pure, operands)
      : undefined;
  if (special) return special;
  if (op === "not") return `${type === "bool" ? "!" : "~"}${a}`;
  // Vulkan leaves the remainder of negative numbers undefined.
  if (op === "rem") return `${a} - ${a} / ${b} * ${b}`;
  if (op === "neg") return `${typeName(type)}() - ${a}`;
  if (op === "shl" || op === "shr") return `${a} ${op === "shl" ? "<<" : ">>"} u32(${b})`;
  return op in OPERATORS ? `(${a} ${OPERATORS[op]} ${b})` : `${CALLS[op] ?? op}(${operands.join(", ")})`;
}

function mayBeNaN(value: Value): boolean {
  return value.op === "constant" ? Number.isNaN(value.value) : value.op !== "convert";
}

function floatExpression({ op, args }: Pure, operands: readonly string[]): string | undefined {
  const [a, b] = operands;
  const guards = [...new Set(operands.filter((_, place) => mayBeNaN(args[place])))].map(
    (operand) => ` & isNumber(${operand})`,
  );
  const holds = (left: string, operator: string, right: string): string =>
    `((${left} ${operator} ${right})${guards.join("")})`;
  const zero = args.findIndex((value) => value.op === "constant" && value.value === 0);
  // A comparison may flush a subnormal, which would make it false as a flag or in a mask.
  if ((op === "eq" || op === "ne") && zero >= 0)
    return `((bitcast<u32>(${operands[1 - zero]}) << 1u) ${OPERATORS[op]} 0u)`;
  switch (op) {
    case "eq":
    case "lt":
    case "le":
      return holds(a, OPERATORS[op] as string, b);
    case "ne":
      return `!${holds(a, "==", b)}`;
    case "min":
      return `select(${a}, ${b}, ${holds(b, "<", a)})`;
    case "max":
      return `select(${a}, ${b}, ${holds(a, "<", b)})`;
    case "neg":
      return `bitcast<f32>(bitcast<u32>(${a}) ^ 0x80000000u)`;
    case "div":
      return `divideFloats(${a}, ${b})`;
    case "mul":
      // Hiding the product keeps it from being fused with an add, which would round differently from other devices.
      return `bitcast<f32>(bitcast<u32>(${a} * ${b}) ^ ${OPAQUE_ZERO})`;
    default:
      return undefined;
  }
}

function wideExpression({ op, args }: Pure, [a, b]: readonly string[]): string | undefined {
  const sign = isSigned(args[0].type) ? "Signed64" : "Unsigned64";
  const forms: Partial<Record<Pure["op"], string>> = {
    add: `add64(${a}, ${b})`,
    sub: `sub64(${a}, ${b})`,
    mul: `mul64(${a}, ${b})`,
    div: `divide${sign}(${a}, ${b}).xy`,
    rem: `divide${sign}(${a}, ${b}).zw`,
    neg: `sub64(vec2u(), ${a})`,
    abs: `abs64(${a})`,
    min: `select(${a}, ${b}, less${sign}(${b}, ${a}))`,
    max: `select(${a}, ${b}, less${sign}(${a}, ${b}))`,
    shl: `shiftLeft64(${a}, ${b}.x)`,
    shr: `shiftRight${sign}(${a}, ${b}.x)`,
    popcount: `vec2u(countOneBits(${a}.x) + countOneBits(${a}.y), 0u)`,
    clz: `vec2u(leadingZeros64(${a}), 0u)`,
    eq: `all(${a} == ${b})`,
    ne: `any(${a} != ${b})`,
    lt: `less${sign}(${a}, ${b})`,
    le: `!less${sign}(${b}, ${a})`,
  };
  return forms[op];
}

function conversion(from: ScalarType, to: ScalarType, a: string): string {
  if (isFloat(from)) return `floatTo${to[0].toUpperCase()}${to.slice(1)}(${a})`;
  if (isWide(from)) return isFloat(to) ? `${from}ToFloat(${a})` : isWide(to) ? a : `${typeName(to)}(${a}.x)`;
  if (!isWide(to)) return `${typeName(to)}(${a})`;
  return `vec2u(u32(${a}), ${isSigned(from) ? `u32(${a} >> 31u)` : "0u"})`;
}
