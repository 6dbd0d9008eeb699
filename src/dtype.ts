/** The typed array that holds each dtype on the host. `bool` is one byte, 0 or 1. */
export interface TypedArrays {
  bool: Uint8Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float32: Float32Array;
  float64: Float64Array;
}

/** An element type, by its NumPy name. */
export type DType = keyof TypedArrays;
export type TypedArray<D extends DType = DType> = TypedArrays[D];
/** One element on the host: a bigint for 64-bit integers, else a number. */
export type Scalar<D extends DType = DType> = TypedArrays[D][number];
export type FloatType = "float32" | "float64";

interface TypedArrayClass<D extends DType> {
  new (length: number): TypedArray<D>;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): TypedArray<D>;
  readonly BYTES_PER_ELEMENT: number;
}

const CLASSES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
  bool: Uint8Array,
} as const;

export const DTYPES = Object.keys(CLASSES) as readonly DType[];

export function isDType(name: unknown): name is DType {
  return typeof name === "string" && Object.hasOwn(CLASSES, name);
}

export function typedArrayClass<D extends DType>(dtype: D): TypedArrayClass<D> {
  return CLASSES[dtype] as unknown as TypedArrayClass<D>;
}

/** The dtype of a typed array, or undefined for anything else. */
export function dtypeOf(data: unknown): DType | undefined {
  if (!ArrayBuffer.isView(data)) return undefined;
  // The tag, unlike instanceof, also recognises arrays from another realm.
  const tag = (data as Uint8Array)[Symbol.toStringTag] as string;
  return tag === "Uint8ClampedArray" ? "uint8" : DTYPES.find((dtype) => CLASSES[dtype].name === tag);
}

export function itemSize(dtype: DType): number {
  return CLASSES[dtype].BYTES_PER_ELEMENT;
}

export function isFloat(dtype: DType): dtype is FloatType {
  return dtype === "float32" || dtype === "float64";
}

export function isSigned(dtype: DType): boolean {
  return dtype.startsWith("int");
}

export function isBigInteger(dtype: DType): dtype is "int64" | "uint64" {
  return dtype === "int64" || dtype === "uint64";
}

/** The least and the greatest value of an integer or bool dtype. */
export function integerRange(dtype: DType): [bigint, bigint] {
  if (dtype === "bool") return [0n, 1n];
  const span = 1n << BigInt(8 * itemSize(dtype));
  return isSigned(dtype) ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
}

export function bytesOf(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}
