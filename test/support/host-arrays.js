// A host array is { data, shape, dtype }, which is what `device.array` takes.
import { coordinatesOf, indexOf, sizeOf } from "./grid.js";

export const TYPED_ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** Complex data is interleaved. */
export const PART_TYPES = { complex64: "float32", complex128: "float64" };

export function fromIndices(shape, dtype, valueAt) {
  const data = new TYPED_ARRAYS[dtype](sizeOf(shape));
  if (dtype.endsWith("int64")) return { data: data.map((_, index) => BigInt(valueAt(index))), shape, dtype };
  // V8 is slow at a store that meets many types of array, so the values pass through pieces of one type.
  const piece = new Float64Array(Math.min(data.length, 4096));
  for (let start = 0; start < data.length; start += piece.length) {
    const count = Math.min(piece.length, data.length - start);
    for (let at = 0; at < count; at++) piece[at] = Number(valueAt(start + at));
    data.set(piece.subarray(0, count), start);
  }
  return { data, shape, dtype };
}

export function fromPoints(shape, dtype, valueAt) {
  return fromIndices(shape, dtype, (index) => valueAt(coordinatesOf(index, shape)));
}

export function fromList(values, dtype = "float32") {
  return fromIndices([values.length], dtype, (index) => values[index]);
}

export function filled(shape, dtype, value) {
  const [element] = fromList([value], dtype).data;
  return { data: new TYPED_ARRAYS[dtype](sizeOf(shape)).fill(element), shape, dtype };
}

export function mapped({ data, shape }, dtype, change = (value) => value) {
  return fromIndices(shape, dtype, (index) => change(data[index], index));
}

/** Markers 1..n at the points. */
export function numbered(shape, points) {
  const markers = filled(shape, "int32", 0);
  for (const [row, point] of points.entries()) markers.data[indexOf(point, shape)] = row + 1;
  return markers;
}

export function rowsOf({ data, shape: [count, width] }) {
  return Array.from({ length: count }, (_, row) => [...data.subarray(row * width, (row + 1) * width)]);
}

/** The options, with each host array among them put on the device. */
export function uploadOptions(device, options) {
  return Object.fromEntries(
    Object.entries(options).map(([name, value]) => [name, value?.data ? device.array(value) : value]),
  );
}

export async function download(array) {
  return { data: await array.read(), shape: [...array.shape], dtype: array.dtype };
}
