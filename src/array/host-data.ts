/** Turns whatever `device.array()` is given into a typed array and a shape. */
import {
  type DType,
  dtypeOf,
  integerRange,
  isBigInteger,
  isFloat,
  type TypedArray,
  typedArrayClass,
} from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape, type Shape, sizeOf } from "../shape.js";
import { requireDType, requireShape } from "./arguments.js";

export type NestedValues = number | bigint | boolean | readonly NestedValues[];

/** An array on the host, such as `readImage` gives. */
export interface HostArray<D extends DType = DType> {
  readonly data: TypedArray<D>;
  readonly shape: Shape;
  readonly dtype: D;
}

export function toHostArray(source: unknown, options: { shape?: Shape; dtype?: DType }): HostArray {
  const record =
    typeof source === "object" && source !== null && "data" in source ? (source as Partial<HostArray>) : undefined;
  const values = record ? record.data : source;
  const own = dtypeOf(values);
  const dtype = requireDType("array", options.dtype ?? record?.dtype ?? own ?? "float32");
  const nested = own ? undefined : flatten(values);
  const items = nested?.items ?? (values as TypedArray);

  const shape = requireShape("array", options.shape ?? record?.shape ?? nested?.shape ?? [items.length]);
  if (sizeOf(shape) !== items.length) {
    throw new ArgumentError("array", {
      argument: "shape",
      expected: `a shape of ${items.length} elements, like the data`,
      received: describeShape(shape),
    });
  }
  return { data: own === dtype ? (values as TypedArray) : convertItems(items, dtype), shape, dtype };
}

function flatten(source: unknown): { items: (number | bigint | boolean)[]; shape: number[] } {
  const isList = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || dtypeOf(value) !== undefined;
  const shape: number[] = [];
  for (let first = source; isList(first); first = first[0]) shape.push(first.length);

  const items: (number | bigint | boolean)[] = [];
  const visit = (value: unknown, depth: number): void => {
    if (isList(value) && value.length === shape[depth]) {
      for (let place = 0; place < value.length; place++) visit(value[place], depth + 1);
    } else if (depth === shape.length && ["number", "bigint", "boolean"].includes(typeof value)) {
      items.push(value as number);
    } else {
      const expected = "a typed array, an image, a number, or nested lists of numbers with equal lengths";
      const received =
        depth === 0 ? describeValue(value) : `a list that holds ${describeValue(value)} at depth ${depth}`;
      throw new ArgumentError("array", { argument: "source", expected, received });
    }
  };
  visit(source, 0);
  return { items, shape };
}

function convertItems(items: ArrayLike<number | bigint | boolean>, dtype: DType): TypedArray {
  const data = new (typedArrayClass(dtype))(items.length);
  const [least, greatest] = isFloat(dtype) ? [] : integerRange(dtype);
  for (let place = 0; place < items.length; place++) {
    const item = items[place];
    if (dtype === "bool") data[place] = Number(Number(item) !== 0);
    else if (least === undefined || greatest === undefined) data[place] = Number(item);
    else {
      const whole = typeof item === "bigint" ? item : Math.trunc(Number(item));
      if (!(whole >= least && whole <= greatest)) {
        const remedy = "Choose a dtype that holds it.";
        throw new ArgumentError("array", {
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
