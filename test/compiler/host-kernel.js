// Runs a kernel's function as plain JavaScript, one thread after another.
import * as vectors from "../../dist/compiler/standard/vectors.js";
import { coordinatesOf, indexOf, sizeOf } from "../support/grid.js";
import { filled } from "../support/host-arrays.js";
import { saturate } from "./numbers.js";

function hostView({ data, shape, dtype }) {
  const view = data.slice();
  const get = (...point) => view[indexOf(point, shape)];
  const set = (...args) => {
    const [point, value] = [args.slice(0, -1), args.at(-1)];
    if (Array.isArray(value)) for (const [at, item] of value.entries()) set(...point, at, item);
    else view[indexOf(point, shape)] = value;
  };
  const vec3 = (...point) => range(3).map((at) => get(...point, at));
  const mat3 = (...point) => range(3).map((at) => vec3(...point, at));
  return Object.assign(view, { shape, dtype, get, set, vec3, mat3 });
}

function range(...bounds) {
  const [begin, end] = [0, ...bounds].slice(-2);
  return Array.from({ length: Math.max(end - begin, 0) }, (_, step) => begin + step);
}

const INTRINSICS = {
  unroll: range,
  spread: range,
  local: (dtype, length) => hostView(filled([length], dtype, 0)),
  int32: (value) => Number(saturate("int32", Number(value))),
  float32: Math.fround,
  float64: Number,
  load4: (array, first) => range(first, first + 4).map((index) => array[index]),
  store4(array, first, values) {
    for (const [place, value] of values.entries()) array[first + place] = value;
  },
  atomicAdd(array, index, value) {
    array[index] += value;
  },
};

/** The library's own vector functions, which vectors.test.js compares with NumPy. */
export const hostVectors = Object.fromEntries(
  Object.entries(vectors).map(([name, source]) => [name, (...args) => source(hostVectors, ...args)]),
);

const BUILT_IN = { ...INTRINSICS, ...hostVectors };

function threadOf(place, { constants, helpers = {} }) {
  const k = Object.assign(Object.create(BUILT_IN), constants, place);
  for (const [name, helper] of Object.entries(helpers)) k[name] = (...args) => helper(k, ...args);
  return k;
}

/** Each thread becomes a generator that yields at its barriers, and the group's threads take turns. */
function runGroups(source, [length], args, options) {
  const { groupSize } = options;
  const [, parameters, k, body] = String(source).match(/^[^(]*(\(([\w$]+).*?\))\s*(?:=>)?\s*(.*)$/s);
  const text = `function* ${parameters} { ${body.replaceAll(`${k}.barrier()`, "(yield)")} }`;
  const generator = new Function(`return ${text}`)();
  for (const group of range(Math.ceil(length / groupSize))) {
    const arrays = [];
    let threads = range(groupSize).map((thread) => {
      let declared = 0;
      const shared = (...declaration) => (arrays[declared++] ??= INTRINSICS.local(...declaration));
      const place = { index: [group * groupSize + thread], group: [group], thread, groupSize, shared };
      return generator(threadOf(place, options), ...args);
    });
    while (threads.length > 0) threads = threads.filter((thread) => !thread.next().done);
  }
}

/** The arguments as they are afterwards. A kernel with groups needs a grid of one axis. */
export function runOnHost(source, grid, args, options = {}) {
  const views = new Map(args.filter((value) => value?.data).map((host) => [host, hostView(host)]));
  const passed = args.map((value) => views.get(value) ?? value);
  if (options.groupSize) runGroups(source, grid, passed, options);
  else
    for (const flat of range(sizeOf(grid))) source(threadOf({ index: coordinatesOf(flat, grid) }, options), ...passed);
  return args.map((value) => (views.has(value) ? { ...value, data: views.get(value) } : value));
}
