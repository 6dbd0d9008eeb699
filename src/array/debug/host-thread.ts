/** A kernel's `k` as plain JavaScript. */
import type { In, Out, Thread } from "../../compiler/language.js";
import * as vectors from "../../compiler/standard/vectors.js";
import { type DType, isFloat, itemSize, partCount, typedArrayClass } from "../../dtype.js";
import { coordinatesOf, type Shape, sizeOf } from "../../shape.js";
import { asStored, type Fail, hostArray } from "./host-arrays.js";

type Method = (...args: never[]) => unknown;

function range(begin: number, end: number, step = 1): number[] {
  return Array.from({ length: Math.max(Math.ceil((end - begin) / step), 0) }, (_, turn) => begin + turn * step);
}

/** A bit cast goes from a float to an integer or back, so the wanted dtype tells which the value is. */
function bitcast(dtype: DType, value: number): number {
  const [float, integer] = itemSize(dtype) === 4 ? (["float32", "uint32"] as const) : (["float64", "uint64"] as const);
  const source = isFloat(dtype) ? integer : float;
  const cell = new (typedArrayClass(source))(1);
  cell[0] = source === "uint64" ? BigInt(value) : value;
  return Number(new (typedArrayClass(dtype))(cell.buffer)[0]);
}

function atomic(change: (before: number, value: number, other: number) => number) {
  return (array: Out, index: number, value: number, other: number): number => {
    const before = array[index];
    array[index] = change(before, value, other);
    return before;
  };
}

function intrinsics(fail: Fail): Record<string, Method> {
  const refuse = (name: string) => (): never =>
    fail(
      `debug() runs the threads one after another, so it cannot run a kernel that waits at k.${name}(). Launch it on "cpu" instead.`,
    );
  const casts = ["int32", "uint32", "int64", "uint64", "float32", "float64"] as const;
  return {
    ...Object.fromEntries(casts.map((dtype) => [dtype, (value: number) => asStored(dtype, value)])),
    cast: asStored,
    bitcast,
    fma: (a: number, b: number, c: number) => a * b + c,
    popcount: (value: number) =>
      BigInt.asUintN(Math.abs(value) < 2 ** 32 ? 32 : 64, BigInt(Math.trunc(value)))
        .toString(2)
        .replaceAll("0", "").length,
    isNaN: Number.isNaN,
    unroll: (begin: number, end?: number) => (end === undefined ? range(0, begin) : range(begin, end)),
    local: (dtype: DType, length: number) => newArray("k.local()", dtype, length, fail),
    barrier: refuse("barrier"),
    broadcast: refuse("broadcast"),
    load4: (array: In, first: number) => range(first, first + 4).map((index) => array[index]),
    store4: (array: Out, first: number, values: number[]) => {
      for (const [place, value] of values.entries()) array[first + place] = value;
    },
    atomicAdd: atomic((before, value) => before + value),
    atomicMin: atomic((before, value) => (value < before ? value : before)),
    atomicMax: atomic((before, value) => (value > before ? value : before)),
    atomicAnd: atomic((before, value) => Number(BigInt(before) & BigInt(value))),
    atomicOr: atomic((before, value) => Number(BigInt(before) | BigInt(value))),
    atomicExchange: atomic((_, value) => value),
    atomicCompareExchange: atomic((before, expected, value) => (before === expected ? value : before)),
  };
}

function newArray(name: string, dtype: DType, length: number, fail: Fail): Out {
  const data = new (typedArrayClass(dtype))(length * partCount(dtype));
  return hostArray(name, { data, dtype, shape: [length], strides: [1], offset: 0 }, fail);
}

/** Gives each function among the members, at any depth, `k` as its first argument. */
function bound(member: unknown, k: object): unknown {
  if (typeof member === "function") return (...args: unknown[]) => member(k, ...args);
  if (typeof member !== "object" || member === null) return member;
  if (Symbol.iterator in member) return Array.from(member as Iterable<unknown>, (item) => bound(item, k));
  return Object.fromEntries(Object.entries(member).map(([name, item]) => [name, bound(item, k)]));
}

function* indicesOf(shape: Shape): Generator<number[]> {
  for (let flat = 0; flat < sizeOf(shape); flat++) yield coordinatesOf(flat, shape);
}

/** One object, which stands for each thread in turn. */
export function* hostThreads(
  grid: Shape,
  groupShape: Shape | undefined,
  members: Readonly<Record<string, unknown>>,
  fail: Fail,
): Generator<Thread> {
  const lengths = grid.map((_, axis) => groupShape?.[axis - grid.length + groupShape.length] ?? 1);
  const groupCount = grid.map((length, axis) => Math.ceil(length / lengths[axis]));
  const groupSize = sizeOf(lengths);
  let [thread, declared, sharedArrays] = [0, 0, [] as Out[]];
  const standard = {
    ...intrinsics(fail),
    spread: (begin: number, end?: number) => range((end === undefined ? 0 : begin) + thread, end ?? begin, groupSize),
    shared: (dtype: DType, length: number) => {
      sharedArrays[declared] ??= newArray("k.shared()", dtype, length, fail);
      return sharedArrays[declared++];
    },
  };
  Object.assign(standard, bound(vectors, standard));
  const k = { ...standard };
  Object.assign(k, bound(members, k));

  for (const group of indicesOf(groupCount)) {
    [thread, sharedArrays] = [0, []];
    for (const within of indicesOf(lengths)) {
      const index = group.map((place, axis) => place * lengths[axis] + within[axis]);
      declared = 0;
      yield Object.assign(k, { index }, groupShape && { group, groupCount, thread, groupSize }) as unknown as Thread;
      thread++;
    }
  }
}
