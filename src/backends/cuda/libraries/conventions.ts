/** The names and constants that cuBLAS and cuSOLVER share. */
import { type DType, isComplex } from "../../../dtype.js";
import type { Transposition } from "../../vendor-contract.js";
import type { Signatures } from "./native.js";

const LETTERS: Partial<Record<DType, string>> = { float32: "S", float64: "D", complex64: "C", complex128: "Z" };

export const FILL_MODE = { lower: 0, upper: 1 } as const;

export function operationCode(op: Transposition | undefined, dtype: DType): number {
  if (op === undefined || op === "none") return 0;
  return op === "conjugateTranspose" && isComplex(dtype) ? 2 : 1;
}

/** The routine for a dtype: "syevd" is Ssyevd for float32, and Cheevd for complex64. */
export function typedName(prefix: string, routine: string, dtype: DType): string {
  const own = isComplex(dtype) ? routine.replace(/^sy/, "he") : routine;
  return `${prefix}${LETTERS[dtype]}${own}`;
}

export function forEveryType(prefix: string, routines: Signatures): Signatures {
  return Object.fromEntries(
    Object.entries(routines).flatMap(([routine, parameters]) =>
      (Object.keys(LETTERS) as DType[]).map((dtype) => [typedName(prefix, routine, dtype), parameters]),
    ),
  );
}
