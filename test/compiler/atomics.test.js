import assert from "node:assert/strict";
import { filled, fromIndices, fromList } from "../support/host-arrays.js";
import { FLOAT_TYPES, INTEGER_TYPES, wrap } from "./numbers.js";
import { inEveryMode } from "./support.js";

const THREADS = 128;
const FOLDS = {
  atomicAdd: (a, b) => a + b,
  atomicMin: (a, b) => (b < a ? b : a),
  atomicMax: (a, b) => (b > a ? b : a),
  atomicAnd: (a, b) => a & b,
  atomicOr: (a, b) => a | b,
};
const NAMES = [...Object.keys(FOLDS), "atomicExchange", "atomicCompareExchange"];

/** Every thread applies each atomic to that atomic's own cell, and keeps what it gave. */
function contend(k, operands, cells, seen) {
  const [i] = k.index;
  const target = k.isShared ? k.shared(cells.dtype, k.names.length) : cells;
  if (k.isShared) {
    for (const cell of k.spread(cells.length)) target[cell] = cells[cell];
    k.barrier();
  }
  for (const cell of k.unroll(k.names.length)) {
    const expected = k.names[cell] === "atomicCompareExchange" ? [k.start] : [];
    const before = k[k.names[cell]](target, cell, ...expected, operands[i]);
    if (k.keepsResults) seen.set(cell, i, before);
  }
  if (k.isShared) {
    k.barrier();
    for (const cell of k.spread(cells.length)) cells[cell] = target[cell];
  }
}

/** They vary in their sign bits, and share some bits, so that `and` and `or` leave neither 0 nor -1. */
function scatteredIntegers(dtype) {
  return fromIndices([THREADS], dtype, (index) =>
    wrap(dtype, ((BigInt(index + 1) * 0x9e3779b97f4a7c15n) | 0x30n) & ~0x42n),
  );
}

const ascending = (values) => [...values].sort((a, b) => (a < b ? -1 : 1));

/** Whatever the threads' order, each must have seen what the one before it left. */
function assertChained(name, { start, end, seen, operands }, change) {
  const left = seen.map((before, thread) => change(before, operands[thread]));
  assert.deepEqual(ascending([start, ...left]), ascending([...seen, end]), name);
}

inEveryMode("atomics", (test) => {
  for (const isShared of [false, true]) {
    for (const dtype of [...INTEGER_TYPES, ...FLOAT_TYPES]) {
      test(`on ${isShared ? "shared" : "global"} ${dtype}`, {
        dtypes: [dtype],
        wideAtomics: dtype.endsWith("64"),
      }, async (run) => {
        const isFloat = FLOAT_TYPES.includes(dtype);
        const own = (value) => fromList([value], dtype).data[0];
        const values = isFloat ? fromIndices([THREADS], dtype, (index) => index / 4 - 9) : scatteredIntegers(dtype);
        const [names, start] = [isFloat ? NAMES.filter((name) => !/And$|Or$/.test(name)) : NAMES, own(21)];
        const args = [values, filled([names.length], dtype, start), filled([names.length, THREADS], dtype, 0)];
        const options = {
          constants: { names, isShared, start: 21, keepsResults: true },
          groupSize: isShared ? THREADS : undefined,
        };
        const [, cells, seen] = await run(contend, [THREADS], args, options);

        const changes = {
          ...FOLDS,
          atomicExchange: (_, b) => b,
          atomicCompareExchange: (a, b) => (a === start ? b : a),
        };
        for (const [cell, name] of names.entries()) {
          const change = (a, b) => own(changes[name](a, b));
          const [operands, end] = [[...values.data], cells.data[cell]];
          const row = [...seen.data.subarray(cell * THREADS, (cell + 1) * THREADS)];
          assertChained(name, { start, end, seen: row, operands }, change);
          if (name in FOLDS) assert.equal(end, operands.reduce(change, start), name);
        }
      });
    }
  }

  for (const isShared of [false, true]) {
    for (const dtype of ["int64", "uint64"]) {
      test(`add, and, or on ${isShared ? "shared" : "global"} ${dtype}, with unused results`, async (run) => {
        const names = ["atomicAdd", "atomicAnd", "atomicOr"];
        const values = scatteredIntegers(dtype);
        const start = wrap(dtype, 0x1500000015n);
        const options = {
          constants: { names, isShared, keepsResults: false },
          groupSize: isShared ? THREADS : undefined,
        };
        const [, cells] = await run(
          contend,
          [THREADS],
          [values, filled([3], dtype, start), filled([1], dtype, 0)],
          options,
        );
        assert.deepEqual(
          [...cells.data],
          names.map((name) => wrap(dtype, values.data.reduce(FOLDS[name], start))),
        );
      });
    }
  }

  test("float minima and maxima order by value, and ignore NaN", async (run) => {
    const values = fromList([NaN, -2.5, -Infinity, 3, NaN, -7, 1e30, 0]);
    const fold = (k, operands, cells) => {
      const [i] = k.index;
      k.atomicMin(cells, 0, operands[i]);
      k.atomicMax(cells, 1, operands[i]);
      k.atomicMax(cells, 2, -1 - Math.abs(operands[i]));
    };
    const [, cells] = await run(fold, [8], [values, fromList([5, -5, -100])]);
    assert.deepEqual([...cells.data], [-Infinity, Math.fround(1e30), -1]);
  });

  test("lose no update when all processors contend", async (run) => {
    const threads = 2 ** 20;
    const count = (k, integers, floats) => {
      k.atomicAdd(integers, 0, 1);
      k.atomicMax(integers, 1, k.index[0]);
      k.atomicAdd(floats, 0, 0.5);
    };
    const [integers, floats] = await run(count, [threads], [filled([2], "int32", 0), filled([1], "float32", 0)]);
    assert.deepEqual([...integers.data, ...floats.data], [threads, threads - 1, threads / 2]);
  });
});
