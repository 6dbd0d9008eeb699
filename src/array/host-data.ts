/** Between typed arrays with a shape and the other forms that data has on the host. */
import {
  type DType,
  dtypeOf,
  elementAt,
  integerRange,
  isBigInteger,
  isComplex,
  isFloat,
  partCount,
  partType,
  type Scalar,
  type TypedArray,
  typedArrayClass,
} from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import type { Shape } from "../shape.js";
import { requireDType, requireSize } from "./arguments.js";
import type { HostScalar } from "./elementwise/align.js";
import { isHostScalar, losesImaginaryPart } from "./promotion.js";
import { contiguousStrides } from "./view.js";

/** One value, or lists of them nested to any depth, with equal lengths at each depth. */
export type NestedValues = HostScalar | readonly NestedValues[];

/** What `toList()` gives. */
export type ListOf<D extends DType = DType> = (D extends "bool" ? boolean : Scalar<D>) | ListOf<D>[];

/** An array on the host, such as `readImage` gives. */
export interface HostArray<D extends DType = DType> {
  /** The elements in C order. Complex ones take two numbers each. */
  readonly data: TypedArray<D>;
  /** The length of each axis, slowest first. */
  readonly shape: Shape;
  /** The type of the elements. */
  readonly dtype: D;
}

/** A typed array of floats that is to be complex holds the parts interleaved. */
export function toHostArray(operation: string, source: unknown, options: { shape?: Shape; dtype?: DType }): HostArray {
  const record =
    typeof source === "object" && source !== null && "data" in source ? (source as Partial<HostArray>) : undefined;
  const values = record ? record.data : source;
  const own = dtypeOf(values);
  const nested = own ? undefined : flatten(operation, values);
  const items = nested?.items ?? (values as TypedArray);
  const natural = own ?? (nested?.items.some((item) => typeof item === "object") ? "complex64" : "float32");
  const dtype = requireDType(operation, options.dtype ?? record?.dtype ?? natural);
  const isInterleaved = own !== undefined && isFloat(own) && isComplex(record?.dtype ?? dtype);
  if (isInterleaved && !isComplex(dtype)) throw losesImaginaryPart(operation, "source", dtype);

  const size = isInterleaved ? items.length / 2 : items.length;
  const remedy = isInterleaved
    ? "Complex data has two numbers per element. For real data, use astype() on the device."
    : undefined;
  const shape = requireSize(
    operation,
    options.shape ?? record?.shape ?? nested?.shape ?? [Math.floor(size)],
    size,
    remedy,
  );
  const stored = isInterleaved ? partType(dtype) : dtype;
  return { data: own === stored ? (values as TypedArray) : convertItems(operation, items, stored), shape, dtype };
}

export function toNested<D extends DType>({ data, shape, dtype }: HostArray<D>): ListOf<D> {
  const strides = contiguousStrides(shape);
  const nest = (axis: number, first: number): unknown => {
    if (axis === shape.length) return dtype === "bool" ? data[first] !== 0 : elementAt(data, dtype, first);
    return Array.from({ length: shape[axis] }, (_, index) => nest(axis + 1, first + index * strides[axis]));
  };
  return nest(0, 0) as ListOf<D>;
}

function flatten(operation: string, source: unknown): { items: HostScalar[]; shape: number[] } {
  const isList = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || dtypeOf(value) !== undefined;
  const shape: number[] = [];
  for (let first = source; isList(first); first = first[0]) shape.push(first.length);

  const items: HostScalar[] = [];
  const visit = (value: unknown, depth: number): void => {
    if (isList(value) && value.length === shape[depth]) {
      for (let place = 0; place < value.length; place++) visit(value[place], depth + 1);
    } else if (depth === shape.length && isHostScalar(value)) {
      items.push(value);
    } else {
      const expected = "a typed array, an image, a number, or nested lists of numbers with equal lengths";
      const received =
        depth === 0 ? describeValue(value) : `a list that holds ${describeValue(value)} at depth ${depth}`;
      throw new ArgumentError(operation, { argument: "source", expected, received });
    }
  };
  visit(source, 0);
  return { items, shape };
}

function convertItems(operation: string, items: ArrayLike<HostScalar>, dtype: DType): TypedArray {
  const data = new (typedArrayClass(dtype))(items.length * partCount(dtype));
  const [least, greatest] = isFloat(partType(dtype)) ? [] : integerRange(dtype);
  for (let place = 0; place < items.length; place++) {
    const item = items[place];
    if (isComplex(dtype))
      [data[2 * place], data[2 * place + 1]] = typeof item === "object" ? [item.re, item.im] : [Number(item), 0];
    else if (typeof item === "object") throw losesImaginaryPart(operation, "source", dtype);
    else if (dtype === "bool") data[place] = Number(Number(item) !== 0);
    else if (least === undefined || greatest === undefined) data[place] = Number(item);
    else {
      const whole = typeof item === "bigint" ? item : Math.trunc(Number(item));
      if (!(whole >= least && whole <= greatest)) {
        const remedy = "Choose a dtype that holds it.";
        throw new ArgumentError(operation, {
          argument: "source",
          expected: `within the range of ${dtype}`,
          received: `${item} at index ${place}`,
          remedy,
        });
      }
      data[place] = isBigInteger(dtype) ? BigInt(whole) : Number(whole);
    }
  }
  return data;
}
