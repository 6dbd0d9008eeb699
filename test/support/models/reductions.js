// Reductions and running sums, one element after the other. Integers are BigInts, and floats are doubles.
import { coordinatesOf, indexOf, sizeOf } from "../grid.js";
import { fromIndices } from "../host-arrays.js";

const isFloat = (dtype) => dtype.startsWith("float");
const add = (values) => values.reduce((sum, value) => sum + Number(value), 0);
const mean = (values) => add(values) / values.length;
const variance = (values, centre = mean(values)) => mean(values.map((value) => (Number(value) - centre) ** 2));
const countNonzero = (values) => values.filter((value) => Number(value) !== 0).length;

function placeOfBest(values, isBetter) {
  const nan = values.findIndex(Number.isNaN);
  return nan >= 0 ? nan : values.reduce((best, value, place) => (isBetter(value, values[best]) ? place : best), 0);
}
const argmin = (values) => placeOfBest(values, (a, b) => a < b);
const argmax = (values) => placeOfBest(values, (a, b) => a > b);

function quantile(values, q) {
  if (values.some(Number.isNaN)) return Number.NaN;
  const sorted = Float64Array.from(values, Number).sort();
  const rank = q * (sorted.length - 1);
  return sorted[Math.floor(rank)] * (1 - (rank % 1)) + sorted[Math.ceil(rank)] * (rank % 1);
}

const summed = (dtype) => (isFloat(dtype) ? dtype : dtype.startsWith("u") ? "uint64" : "int64");
const inexact = (dtype) => (isFloat(dtype) ? dtype : "float32");
const own = (dtype) => dtype;
const exactly = (dtype) => (isFloat(dtype) ? Number : BigInt);

/** Per function: the dtype of its result, and its value for a list of elements. */
const MODELS = {
  sum: [summed, (values, as) => values.reduce((sum, value) => sum + as(value), as(0))],
  prod: [summed, (values, as) => values.reduce((product, value) => product * as(value), as(1))],
  mean: [inexact, mean],
  variance: [inexact, (values) => variance(values)],
  std: [inexact, (values) => Math.sqrt(variance(values))],
  min: [own, (values) => values[argmin(values)]],
  max: [own, (values) => values[argmax(values)]],
  argmin: [() => "int32", argmin],
  argmax: [() => "int32", argmax],
  any: [() => "bool", (values) => countNonzero(values) > 0],
  all: [() => "bool", (values) => countNonzero(values) === values.length],
  countNonzero: [() => "int32", countNonzero],
  median: [inexact, (values) => (values.length > 0 ? quantile(values, 0.5) : Number.NaN)],
};

export function reduceModel(name, { data, shape, dtype }, { axis = [...shape.keys()], keepdims = false } = {}) {
  const axes = [axis].flat().map((at) => (at + shape.length) % shape.length);
  const kept = shape.map((length, at) => (axes.includes(at) ? 1 : length));
  const groups = Array.from({ length: sizeOf(kept) }, () => []);
  for (let flat = 0; flat < data.length; flat++) {
    const point = coordinatesOf(flat, shape);
    for (const at of axes) point[at] = 0;
    groups[indexOf(point, kept)].push(data[flat]);
  }
  const [typeFor, valueFor] = MODELS[name];
  const resultShape = keepdims ? kept : kept.filter((_, at) => !axes.includes(at));
  return fromIndices(resultShape, typeFor(dtype), (index) => valueFor(groups[index], exactly(dtype)));
}

export function cumsumModel({ data, shape: given, dtype }, { axis } = {}) {
  const shape = axis === undefined ? [data.length] : given;
  const [length, stride] = [shape[axis ?? 0], sizeOf(shape.slice((axis ?? 0) + 1))];
  const sums = Array.from(data, exactly(dtype));
  for (let flat = 0; flat < sums.length; flat++)
    if (Math.floor(flat / stride) % length > 0) sums[flat] += sums[flat - stride];
  return fromIndices(shape, summed(dtype), (index) => sums[index]);
}
