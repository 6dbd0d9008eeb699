import assert from "node:assert/strict";
import { test as plainTest } from "node:test";
import { assertArraysClose } from "../support/assertions.js";
import { filled, fromIndices, fromList } from "../support/host-arrays.js";
import { hostVectors } from "./host-kernel.js";
import { inEveryMode } from "./support.js";

/** The first pivot of `a` is 0. */
const OPERANDS = {
  a: [
    [0, 2, -1],
    [3, 1, 4],
    [-5, 9, 2],
  ],
  b: [
    [1, -2, 0],
    [7, 3, 5],
    [2, 2, -6],
  ],
  u: [3, -1, 2],
  v: [4, 5, -7],
};

/** The expected values are NumPy's. */
const CASES = [
  [(k, { u, v }) => k.add(u, v), [7, 4, -5]],
  [
    (k, { a, b }) => k.add(a, b),
    [
      [1, 0, -1],
      [10, 4, 9],
      [-3, 11, -4],
    ],
  ],
  [(k, { u, v }) => k.subtract(u, v), [-1, -6, 9]],
  [
    (k, { a, b }) => k.subtract(a, b),
    [
      [-1, 4, -1],
      [-4, -2, -1],
      [-7, 7, 8],
    ],
  ],
  [(k, { u }) => k.scale(u, 0.5), [1.5, -0.5, 1]],
  [
    (k, { a, v }) => k.scale(a, v[0]),
    [
      [0, 8, -4],
      [12, 4, 16],
      [-20, 36, 8],
    ],
  ],
  [(k, { u, v }) => k.dot(u, v), -7],
  [(k, { u, v }) => k.cross(u, v), [-3, 29, 19]],
  [(k, { u }) => k.norm(k.scale(u, 100000)), 374165.74],
  [
    (k, { u, v }) => k.outer(u, v.slice(1)),
    [
      [15, -21],
      [-5, 7],
      [10, -14],
    ],
  ],
  [
    (k, { a, b }) => k.matmul(a.slice(1), b),
    [
      [18, 5, -19],
      [62, 41, 33],
    ],
  ],
  [(k, { a, u }) => k.matmul(a, u), [-4, 16, -20]],
  [(k, { a, u }) => k.matmul(u, a), [-13, 23, -3]],
  [
    (k, { a }) => k.transpose(a.slice(1)),
    [
      [3, -5],
      [1, 9],
      [4, 2],
    ],
  ],
  [(k, { a }) => k.det(a), -84],
  [
    (k, { a }) => k.inverse(a),
    [
      [0.4047619, 0.1547619, -0.10714286],
      [0.30952381, 0.05952381, 0.035714286],
      [-0.38095238, 0.11904762, 0.071428571],
    ],
  ],
  [(k, { a, u }) => k.solve(a, u), [0.8452381, 0.94047619, -1.1190476]],
  [
    (k, { a, b }) => k.solve(a, b),
    [
      [1.2738095, -0.55952381, 1.4166667],
      [0.79761905, -0.36904762, 0.083333333],
      [0.5952381, 1.2619048, 0.16666667],
    ],
  ],
  [(k, { u, v }) => k.solve([[u[0]]], [v[0]]), [1.3333333]],
  [(k, { a, u, v }) => k.det([...a.map((row, i) => [...row, u[i]]), [...v, 1]]), 1253],
  [
    (k, { a, u, v }) => k.solve([...a.map((row, i) => [...row, u[i]]), [...v, 1]], [1, 2, 3, 4]),
    [0.40702314, 0.55147646, 0.052673583, -0.016759777],
  ],
];

const flat = (nested) => [nested].flat(2);

function arrayOf(nested, dtype) {
  const values = flat(nested);
  return fromIndices(Array.isArray(nested[0]) ? [3, 3] : [3], dtype, (index) => values[index]);
}

function storeFlat(k, out, a, b, u, v) {
  let next = 0;
  const store = (value) => {
    if (typeof value === "number") out[next++] = value;
    else value.forEach(store);
  };
  store(k.compute({ a: a.mat3(), b: b.mat3(), u: u.vec3(), v: v.vec3() }));
}

async function resultOf(run, compute, length, { operands = OPERANDS, dtype = "float32" } = {}) {
  const arrays = Object.values(operands).map((operand) => arrayOf(operand, dtype));
  const out = filled([length], dtype === "float64" ? dtype : "float32", NaN);
  return (await run(storeFlat, [1], [out, ...arrays], { helpers: { compute } }))[0];
}

plainTest("the vector functions run as plain JavaScript", () => {
  const nesting = (value) => (Array.isArray(value) ? value.map(nesting) : 0);
  for (const [compute, expected] of CASES) {
    const actual = compute(hostVectors, OPERANDS);
    assert.deepEqual(nesting(actual), nesting(expected), String(compute));
    assertArraysClose(fromList(flat(actual)), fromList(flat(expected)), 1e-6, { subject: String(compute) });
  }
  assert.throws(() => hostVectors.add([1], [1, 2]), /one size/);
});

inEveryMode("vectors and matrices", (test) => {
  for (const dtype of ["int32", "float32", "float64"]) {
    test(`of ${dtype}`, { dtypes: [dtype] }, async (run) => {
      for (const [compute, expected] of CASES) {
        const actual = await resultOf(run, compute, flat(expected).length, { dtype });
        assertArraysClose(actual, fromList(flat(expected), actual.dtype), 1e-6, { subject: String(compute) });
      }
    });
  }

  const invert = (k, { a }) => k.inverse(a);
  const solve = (k, { a, u }) => k.solve(a, u);

  test("tiny and huge matrices are inverted", async (run) => {
    const inverse = flat(invert(hostVectors, OPERANDS));
    for (const size of [1e-25, 1e-15, 1e15, 1e25]) {
      const operands = { ...OPERANDS, a: OPERANDS.a.map((row) => row.map((item) => item * size)) };
      assertArraysClose(
        await resultOf(run, invert, 9, { operands }),
        fromList(inverse.map((item) => item / size)),
        1e-6,
      );
    }
  });

  test("a small pivot is passed over", async (run) => {
    const operands = {
      ...OPERANDS,
      a: [
        [1e-10, 1, 0],
        [1, 1, 0],
        [0, 0, 1],
      ],
      u: [1, 2, 3],
    };
    assertArraysClose(await resultOf(run, solve, 3, { operands }), fromList([1, 1, 3]), 1e-6);
  });

  test("a singular matrix gives no finite solution", async (run) => {
    const operands = {
      ...OPERANDS,
      a: [
        [1, 2, 3],
        [2, 4, 6],
        [1, 0, 1],
      ],
    };
    const { data } = await resultOf(run, solve, 3, { operands });
    assert.deepEqual([...data].filter(Number.isFinite), []);
  });

  test("they work beside changed lists and number arguments", async (run) => {
    const source = (k, out, diagonal) => {
      const m = k.outer([0, 0, 0], [0, 0, 0]);
      for (let i = 0; i < 3; i++) m[i][i] = diagonal[i];
      const x = k.solve(m, [1, 1, 1]);
      x[2] += k.norm(diagonal.slice(1));
      out.set(x);
    };
    const [out] = await run(source, [1], [filled([3], "float32", 0), [0.5, 3, 4]]);
    assertArraysClose(out, fromList([2, 1 / 3, 5.25]), 1e-6);
  });

  test("a constant or helper of the same name wins, but not inside the others", async (run) => {
    const source = (k, out) => out.set([k.scale, k.dot(1, 2), k.norm([3, 4]), k.outer([2], [3])[0][0]]);
    const options = { constants: { scale: 7 }, helpers: { dot: (_, a, b) => a - b } };
    const [out] = await run(source, [1], [filled([4], "float32", 0)], options);
    assert.deepEqual([...out.data], [7, -1, 5, 6]);
  });
});
