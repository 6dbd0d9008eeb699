/** PTX's spellings of the IR's types, constants and pure operations. */
import type { Constant, Pure, ScalarType } from "../../compiler/ir.js";
import { bitWidth, isWide } from "../../compiler/scalar-types.js";
import { type DType, isFloat, isSigned, itemSize } from "../../dtype.js";

export const REGISTER_FILES = { p: "pred", r: "b32", rd: "b64", f: "f32", fd: "f64" } as const;
export type RegisterFile = keyof typeof REGISTER_FILES;

export function registerFile(type: ScalarType): RegisterFile {
  if (type === "bool") return "p";
  if (isFloat(type)) return isWide(type) ? "fd" : "f";
  return isWide(type) ? "rd" : "r";
}

export function suffix(dtype: DType): string {
  return `${isFloat(dtype) ? "f" : isSigned(dtype) ? "s" : "u"}${8 * itemSize(dtype)}`;
}

/** For instructions that care only about the bits. */
export function bitsSuffix(type: ScalarType): string {
  return type === "bool" ? "pred" : `b${bitWidth(type)}`;
}

export function immediate({ type, value }: Pick<Constant, "type" | "value">): string {
  if (!isFloat(type)) return type === "uint64" ? `${value}U` : String(value);
  const view = new DataView(new ArrayBuffer(8));
  if (type === "float32") view.setFloat32(0, Number(value));
  else view.setFloat64(0, Number(value));
  const digits = view.getBigUint64(0).toString(16).toUpperCase().padStart(16, "0");
  return type === "float32" ? `0f${digits.slice(0, 8)}` : `0d${digits}`;
}

const ROUNDINGS = { floor: "rmi", ceil: "rpi", trunc: "rzi" } as const;

/** The lines that compute a pure operation. `.rn` keeps the assembler from fusing a multiply with an add. */
export function pureLines(
  { op, type, args }: Pure,
  result: string,
  operands: readonly string[],
  temporary: (file: RegisterFile) => string,
): string[] {
  const source = args[0].type;
  const [a, b, c] = operands;
  const [own, float] = [suffix(type), isFloat(type)];
  const line = (opcode: string): string[] => [`${opcode} ${[result, ...operands].join(", ")}`];
  switch (op) {
    case "add":
    case "sub":
    case "div":
    case "rem":
    case "fma":
    case "sqrt":
      return line(`${op}${float ? ".rn" : ""}.${own}`);
    case "mul":
      return line(`mul.${float ? "rn" : "lo"}.${own}`);
    case "neg":
    case "abs":
      return line(`${op}.${own.replace("u", "s")}`);
    case "min":
    case "max": {
      if (!float) return line(`${op}.${own}`);
      const takeSecond = temporary("p");
      return [
        `setp.${op === "min" ? "lt" : "gt"}.${own} ${takeSecond}, ${b}, ${a}`,
        `selp.${own} ${result}, ${b}, ${a}, ${takeSecond}`,
      ];
    }
    case "floor":
    case "ceil":
    case "trunc":
      return line(`cvt.${ROUNDINGS[op]}.${own}.${own}`);
    case "and":
    case "or":
    case "xor":
    case "not":
      return line(`${op}.${bitsSuffix(type)}`);
    case "shl":
    case "shr": {
      const opcode = op === "shl" ? `shl.${bitsSuffix(type)}` : `shr.${own}`;
      if (!isWide(type) || args[1].op === "constant") return line(opcode);
      const count = temporary("r");
      return [`cvt.u32.u64 ${count}, ${b}`, `${opcode} ${result}, ${a}, ${count}`];
    }
    case "popcount":
    case "clz": {
      const opcode = `${op === "clz" ? "clz" : "popc"}.${bitsSuffix(type)}`;
      if (!isWide(type)) return line(opcode);
      const count = temporary("r");
      return [`${opcode} ${count}, ${a}`, `cvt.u64.u32 ${result}, ${count}`];
    }
    case "eq":
    case "ne":
    case "lt":
    case "le":
      return line(`setp.${op === "ne" && isFloat(source) ? "neu" : op}.${suffix(source)}`);
    case "select":
      return [`selp.${own} ${result}, ${b}, ${c}, ${a}`];
    case "bitcast":
      return line(`mov.${bitsSuffix(type)}`);
    case "convert": {
      if (float) return line(`cvt${source === "float32" ? "" : ".rn"}.${own}.${suffix(source)}`);
      if (!isFloat(source)) return line(`cvt.${own}.${suffix(source)}`);
      const truncate = line(`cvt.rzi.${own}.${suffix(source)}`);
      if (!isWide(source) && !isWide(type)) return truncate;
      // Only the all-32-bit conversion turns NaN into 0 by itself.
      const isNumber = temporary("p");
      return [
        ...truncate,
        `setp.num.${suffix(source)} ${isNumber}, ${a}, ${a}`,
        `selp.${own} ${result}, ${result}, 0, ${isNumber}`,
      ];
    }
  }
}
