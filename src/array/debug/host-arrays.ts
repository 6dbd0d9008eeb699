/** A kernel's arrays as plain JavaScript sees them. */
import type { Append, Out } from "../../compiler/language.js";
import {
  type Complex,
  type DType,
  integerRange,
  isBigInteger,
  isComplex,
  isFloat,
  itemSize,
  partType,
  type TypedArray,
  typedArrayClass,
} from "../../dtype.js";
import { coordinatesOf, type Shape, sizeOf } from "../../shape.js";

export type HostValue = number | boolean | Complex;
type Block = HostValue | readonly Block[];
export type Fail = (problem: string) => never;

export interface Elements {
  readonly data: TypedArray;
  readonly dtype: DType;
  readonly shape: Shape;
  readonly strides: readonly number[];
  readonly offset: number;
  onWrite?(): void;
}

/** JavaScript cannot tell integers, which wrap, from floats, which saturate. What no register holds must be a float. */
function toItem(dtype: DType, value: number): number | bigint {
  if (isFloat(dtype)) return value;
  if (dtype === "bool") return Number(value !== 0);
  const bits = Math.max(8 * itemSize(dtype), 32);
  const [least, greatest] = integerRange(itemSize(dtype) < 4 ? "int32" : dtype);
  const wraps = Number.isInteger(value) && value >= -(2 ** (bits - 1)) && value < 2 ** bits;
  const saturated = value <= least ? least : value >= greatest ? greatest : Math.trunc(value) || 0;
  const whole = wraps ? value : saturated;
  return isBigInteger(dtype) ? BigInt(whole) : Number(whole);
}

/** What an array of this dtype gives back for a value that was stored in it. */
export function asStored(dtype: DType, value: HostValue): number | Complex {
  if (isComplex(dtype)) {
    const { re, im } = typeof value === "object" ? value : { re: value, im: 0 };
    return { re: asStored(partType(dtype), re) as number, im: asStored(partType(dtype), im) as number };
  }
  const cell = new (typedArrayClass(dtype))(1);
  cell[0] = toItem(dtype, Number(value));
  return Number(cell[0]);
}

export function hostArray(name: string, { data, dtype, shape, strides, offset, onWrite }: Elements, fail: Fail): Out {
  const length = sizeOf(shape);
  const checked = (index: number, limit: number, axis?: number): number => {
    if (Number.isInteger(index) && index >= 0 && index < limit) return index;
    const subject = axis === undefined || shape.length === 1 ? `\`${name}\`` : `axis ${axis} of \`${name}\``;
    return fail(`Index ${index} is outside ${subject}, which has length ${limit}.`);
  };
  const locate = (index: readonly number[]): number => {
    if (index.length !== shape.length)
      fail(`\`${name}\` has ${shape.length} axes, but is given ${index.length} indices.`);
    return index.reduce((place, at, axis) => place + checked(at, shape[axis], axis) * strides[axis], offset);
  };
  const locateFlat = (flat: number): number => {
    checked(flat, length);
    return locate(coordinatesOf(flat, shape));
  };
  const load = (place: number): HostValue =>
    isComplex(dtype) ? { re: Number(data[2 * place]), im: Number(data[2 * place + 1]) } : Number(data[place]);
  const store = (place: number, value: HostValue): void => {
    onWrite?.();
    if (isComplex(dtype)) [data[2 * place], data[2 * place + 1]] = Object.values(asStored(dtype, value));
    else if (typeof value === "number" || typeof value === "boolean" || typeof value === "bigint")
      data[place] = toItem(dtype, Number(value));
    else fail(`\`${name}\` holds numbers, but is given ${value}.`);
  };
  const requireLength = (axis: number, count: number): void => {
    if (shape[axis] !== count)
      fail(`A list of ${count} does not match axis ${axis} of \`${name}\`, which has length ${shape[axis]}.`);
  };
  const loadBlock = (index: number[], depth: number): Block => {
    if (depth === 0) return load(locate(index));
    requireLength(index.length, 3);
    return [0, 1, 2].map((at) => loadBlock([...index, at], depth - 1));
  };
  const storeBlock = (index: number[], block: Block): void => {
    if (Array.isArray(block)) {
      requireLength(index.length, block.length);
      for (const [at, item] of block.entries()) storeBlock([...index, at], item);
    } else store(locate(index), block as HostValue);
  };

  const members = {
    dtype,
    shape,
    length,
    get: (...index: number[]) => loadBlock(index, 0),
    vec3: (...index: number[]) => loadBlock(index, 1),
    mat3: (...index: number[]) => loadBlock(index, 2),
    set: (...args: Block[]) => storeBlock(args.slice(0, -1) as number[], args[args.length - 1]),
  };
  const isIndex = (key: string | symbol): key is string => typeof key === "string" && String(Number(key)) === key;
  return new Proxy(members, {
    get: (_, key) => (isIndex(key) ? load(locateFlat(Number(key))) : Reflect.get(members, key)),
    set: (_, key, value) => {
      store(locateFlat(Number(key)), value);
      return true;
    },
  }) as unknown as Out;
}

export function hostAppendList(rows: Out, counter: Out): Append {
  const [capacity] = rows.shape;
  const push = (...values: unknown[]): boolean => {
    const row = counter[0]++;
    if (row < capacity) rows.set(row, (values.length === 1 ? values[0] : values) as number);
    return row < capacity;
  };
  return { capacity, push };
}
