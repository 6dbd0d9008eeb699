// Tiny matrices on the host, as rows of [re, im], and their way to and from a device without any kernel.
import assert from "node:assert/strict";
import { isComplex, partType, typedArrayClass } from "../../dist/dtype.js";

const tabulate = (rows, columns, valueAt) =>
  Array.from({ length: rows }, (_, i) => Array.from({ length: columns }, (_, j) => valueAt(i, j)));
const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
const total = (terms) => terms.reduce(([a, b], [c, d]) => [a + c, b + d]);

export const mapMatrix = (matrix, change) => matrix.map((row, i) => row.map((value, j) => change(value, i, j)));
export const transposed = (matrix) => tabulate(matrix[0].length, matrix.length, (i, j) => matrix[j][i]);
export const adjoint = (matrix) => mapMatrix(transposed(matrix), ([re, im]) => [re, -im]);
export const scaled = (matrix, factor) => mapMatrix(matrix, (value) => times(value, [factor, 0]));
export const product = (a, b) =>
  tabulate(a.length, b[0].length, (i, j) => total(a[i].map((value, k) => times(value, b[k][j]))));

/** The transform by its definition, of values in C order. */
export function fourier(values, shape, [axis, ...others], sign) {
  if (axis === undefined) return values;
  const [length, stride] = [shape[axis], shape.slice(axis + 1).reduce((size, more) => size * more, 1)];
  const transformed = values.map((_, at) => {
    const frequency = Math.floor(at / stride) % length;
    const term = (_, place) => {
      const angle = (sign * 2 * Math.PI * frequency * place) / length;
      return times(values[at + (place - frequency) * stride], [Math.cos(angle), Math.sin(angle)]);
    };
    return total(Array.from({ length }, term));
  });
  return fourier(transformed, shape, others, sign);
}

/** Every view starts this far into its array. */
const OFFSET = 2;

/** Makes inputs and outputs of one dtype. Each has a `view` and a `read`. */
export function benchFor(device, dtype) {
  const parts = isComplex(dtype) ? 2 : 1;
  let draws = 0;
  const draw = () => Math.sin(++draws * draws);

  const place = (numbers, type, shape) => {
    const skipped = OFFSET * (isComplex(type) ? 2 : 1);
    const array = device.array(typedArrayClass(type).from([...Array(skipped).fill(99), ...numbers]), { dtype: type });
    const view = array.viewFor("test").with(shape, undefined, OFFSET);
    return { view, read: async () => [...(await array.read())].slice(skipped) };
  };

  const packed = (values, shape) => {
    const { view, read } = place(
      values.flatMap((value) => value.slice(0, parts)),
      dtype,
      shape,
    );
    const toPairs = (numbers) => values.map((_, at) => [numbers[parts * at], parts === 2 ? numbers[2 * at + 1] : 0]);
    return { view, read: async () => toPairs(await read()) };
  };

  /** Each row is followed by one element that is not part of it. */
  const rowMajor = (...matrices) => {
    const [rows, leading] = [matrices[0].length, matrices[0][0].length + 1];
    const batchStride = rows * leading;
    const values = matrices.flat().flatMap((row) => [...row, [99, 99]]);
    const { view, read } = packed(values, [values.length]);
    const split = (all) =>
      matrices.map((matrix, at) => mapMatrix(matrix, (_, i, j) => all[at * batchStride + i * leading + j]));
    return { view, leading, batchStride, read: async () => split(await read()) };
  };

  /** Well conditioned, by its heavy diagonal. */
  const sample = (rows, columns) =>
    tabulate(rows, columns, (i, j) => [draw() + (i === j ? 4 : 0), parts === 2 ? draw() : 0]);

  return {
    sample,
    packed,
    rowMajor,
    real: parts === 2 ? benchFor(device, partType(dtype)) : undefined,
    close(actual, expected) {
      const [got, wanted] = [actual, expected].map((nested) => nested.flat(Infinity));
      const largest = wanted.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
      const margin = largest * (partType(dtype) === "float32" ? 1e-4 : 1e-11);
      assert.equal(got.length, wanted.length);
      const wrong = wanted.findIndex((value, at) => !(Math.abs(got[at] - value) <= margin));
      assert.equal(wrong, -1, `number ${wrong} is ${got[wrong]}, and should be ${wanted[wrong]}`);
    },
  };
}
