/** The typed array that holds each dtype on the host. `bool` is one byte, 0 or 1. Complex data is interleaved. */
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
  complex64: Float32Array;
  complex128: Float64Array;
}

/** An element type, by its NumPy name. */
export type DType = keyof TypedArrays;
export type TypedArray<D extends DType = DType> = TypedArrays[D];
export type FloatType = "float32" | "float64";
export type ComplexType = "complex64" | "complex128";
export type RealType = Exclude<DType, ComplexType>;

export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** One element on the host: a bigint for 64-bit integers, `{ re, im }` for complex numbers, else a number. */
export type Scalar<D extends DType = DType> = D extends ComplexType ? Complex : TypedArrays[D][number];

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
  complex64: Float32Array,
  complex128: Float64Array,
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

export function isComplex(dtype: DType): dtype is ComplexType {
  return dtype === "complex64" || dtype === "complex128";
}

export function isComplexValue(value: unknown): value is Complex {
  return typeof (value as Complex)?.re === "number" && typeof (value as Complex).im === "number";
}

/** The dtype of a complex number's two parts. A real dtype is its own. */
export function partType(dtype: DType): RealType {
  return dtype === "complex64" ? "float32" : dtype === "complex128" ? "float64" : dtype;
}

/** How many items of its typed array one element takes. */
export function partCount(dtype: DType): number {
  return isComplex(dtype) ? 2 : 1;
}

export function itemSize(dtype: DType): number {
  return CLASSES[dtype].BYTES_PER_ELEMENT * partCount(dtype);
}

/** Whether it is a float or complex dtype. The others are exact. */
export function isInexact(dtype: DType): dtype is FloatType | ComplexType {
  return isFloat(dtype) || isComplex(dtype);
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

/** The element at a flat index of host data. */
export function elementAt<D extends DType>(data: TypedArray<D>, dtype: D, index: number): Scalar<D> {
  return (isComplex(dtype) ? { re: data[2 * index], im: data[2 * index + 1] } : data[index]) as Scalar<D>;
}

export function bytesOf(data: ArrayBufferView): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}
