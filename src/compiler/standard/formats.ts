/** The two kinds of float. The functions of this folder serve both, and find the one in use as `k.format()`. */

export interface Format {
  readonly float: "float32" | "float64";
  /** The integers of the same width. */
  readonly signed: "int32" | "int64";
  readonly unsigned: "uint32" | "uint64";
  readonly width: number;
  /** One fewer than the significant bits. */
  readonly fractionBits: number;
  readonly bias: number;
}

export const FORMATS: Record<Format["float"], () => Format> = {
  float32: () => ({ float: "float32", signed: "int32", unsigned: "uint32", width: 32, fractionBits: 23, bias: 127 }),
  float64: () => ({ float: "float64", signed: "int64", unsigned: "uint64", width: 64, fractionBits: 52, bias: 1023 }),
};
