import { isFloat, isSigned, itemSize, type RealType } from "../dtype.js";
import type { ScalarType } from "./ir.js";

export function isInteger(type: ScalarType): boolean {
  return type !== "bool" && !isFloat(type);
}

export function isWide(type: ScalarType): boolean {
  return itemSize(type) === 8;
}

export function bitWidth(type: ScalarType): number {
  return isWide(type) ? 64 : 32;
}

/** The type that an element has once loaded. */
export function registerType(dtype: RealType): ScalarType {
  return dtype === "bool" || itemSize(dtype) >= 4 ? (dtype as ScalarType) : "int32";
}

const PROMOTION: readonly ScalarType[] = ["bool", "int32", "uint32", "int64", "uint64", "float32", "float64"];

export function promote(a: ScalarType, b: ScalarType): ScalarType {
  return PROMOTION.indexOf(a) > PROMOTION.indexOf(b) ? a : b;
}

/** A number as a constant of the given type holds it. */
export function normalise(type: ScalarType, value: number | bigint): number | bigint {
  if (isFloat(type)) return type === "float32" ? Math.fround(Number(value)) : Number(value);
  if (type === "bool") return value ? 1n : 0n;
  return (isSigned(type) ? BigInt.asIntN : BigInt.asUintN)(bitWidth(type), BigInt(value));
}
