import assert from "node:assert/strict";
import { kernel, vectorize } from "voxkiln";
import { onEveryDevice } from "../support/devices.js";
import { uniformNoise } from "../support/generators.js";
import { download, filled, fromIndices } from "../support/host-arrays.js";
import { assertMatchesJavaScript, inEveryMode, kernelError } from "./support.js";

const WIDTH = 23;
const input = uniformNoise([WIDTH], { seed: 2, dtype: "int32", low: 0, high: 12 });

/** Each gives a list of up to four whole numbers, from one that differs between threads. */
const CASES = {
  "a matrix that is summed at run-time indices": (_, n) => {
    const d = [n, n - 3, 2];
    const cov = [
      [0, 0, 0],
      [0, 0, 0],
      [0, 0, 0],
    ];
    for (let a = 0; a < 3; a++) for (let b = 0; b < 3; b++) cov[a][b] += d[a] * d[b];
    return [cov[0][1], cov[2][2], cov[n % 3][1], cov[1][n % 3]];
  },
  "an item has the join of its assignments": (_, n) => {
    const sums = [0, 0];
    for (let step = 0; step < 3; step++) sums[step % 2] += n * 0.25;
    return [sums[0] * 4, sums[1] * 4];
  },
  "constant tables at run-time indices": (k, n) => [
    k.table[n % 2][n % 3],
    [5, 6, 7].at((n % 6) - 3),
    [{ weight: 3 }, { weight: n }][n % 2].weight,
    [true, false][n % 2] ? 1 : 2,
  ],
  "fields, of which the unchanged stay known at compile time": (k, n) => {
    const z = { re: n, im: 1, steps: 3, name: "z" };
    for (const step of k.unroll(z.steps)) if (n > step) z.re += z.im++;
    return [z.re, z.im, z.name === "z" ? 1 : 0];
  },
  "a variable that holds a list": (k, n) => {
    let mean = [0, 0, 0];
    const first = mean;
    for (let step = 0; step < n; step++) mean = k.add(mean, [step, 1, n]);
    return [...mean, first[1]];
  },
  "variables without a first value": (_, n) => {
    let pair;
    let best = null;
    if (n > 4) pair = [n, [1, 2]];
    else pair = [0, [n, 3]];
    for (let step = 0; step < 3; step++) if (step === 0 || step * n > 6) best = { score: step * n, step };
    return [pair[0], pair[1][0], best.score, best.step];
  },
  "two names for one list": (_, n) => {
    const row = [1, 2];
    const same = row;
    const rows = [row, row];
    same[n % 2] = n;
    rows[n % 2][0] += 10;
    return [...row, rows[0][0], rows[1][1]];
  },
  "a helper that changes its argument": (k, n) => {
    const fixed = [1, 2];
    let moving = [3, 4];
    k.bump(fixed, n % 2);
    if (n > 3) moving = [n, n];
    k.bump(moving, 1);
    return [...fixed, ...moving];
  },
  "a helper that returns a changed list in two places": (_, n) => {
    const make = () => {
      const made = [0, 0];
      made[0] = n;
      if (n > 5) return made;
      made[1] = 7;
      return made;
    };
    const [first, second] = [make(), make()];
    first[1]++;
    return [...first, ...second];
  },
  "swapping items and rows": (_, n) => {
    const v = [1, 2, 3];
    const m = [
      [1, n],
      [3, 4],
    ];
    [v[0], v[n % 3]] = [v[n % 3], v[0]];
    if (n > 5) [m[0], m[1]] = [m[1], m[0]];
    m[1][1] += 100;
    return [v[0], v[2], m[0][1], m[1][1]];
  },
  "swapping copies of rows at a run-time index": (_, n) => {
    const m = [
      [1, n],
      [3, 4],
      [5, 6],
    ];
    [m[0], m[n % 3]] = [[...m[n % 3]], [...m[0]]];
    m[1][1] -= m[0][1];
    return [...m[0], m[1][1], m[2][0]];
  },
  "swapping lists that are changed": (_, n) => {
    let [now, next] = [
      [1, 1],
      [0, 0],
    ];
    for (let step = 0; step < n; step++) {
      next[0] = now[1];
      next[1] = now[0] + now[1];
      [now, next] = [next, now];
    }
    return [...now, ...next];
  },
  "a read that outlasts the variable's value": (_, n) => {
    let v = [n, 1];
    v[1] += n;
    const before = v;
    let total = 0;
    for (let step = 0; step < 2; step++) {
      total += before[1];
      v = [step, 50];
    }
    return [total, ...v];
  },
  "keeping the best of the lists that a loop fills": (_, n) => {
    let best = [0, -1];
    for (let step = 0; step < 4; step++) {
      const candidate = [0, 0];
      candidate[0] = (step * n) % 5;
      candidate[1] = step;
      if (candidate[0] > best[0]) best = candidate;
    }
    return best;
  },
  "copies are apart from their originals": (k, n) => {
    const rows = k.unroll(2).map(() => [0, 0]);
    const own = [...k.table[0]];
    const part = own.slice(1);
    rows[n % 2][1] = n;
    own[1] = n;
    part[1]++;
    return [rows[0][1], rows[1][1], own[1] + own[2], part[0] + part[1]];
  },
  "loops and methods see changes as they go": (_, n) => {
    const v = [n, 1, 2];
    for (const [i, item] of v.entries()) if (i < 2) v[i + 1] += item;
    v.forEach((item, i, all) => {
      all[2 - i] += item;
    });
    return [...v, v.reduce((sum, item, i) => sum * i + item)];
  },
  "some and every stop early": (_, n) => {
    let calls = 0;
    const some = [2, 5, 8].some((limit) => ++calls && n < limit);
    const every = [2, 5, 8].every((limit) => ++calls && n > limit);
    return [some ? 1 : 0, every ? 1 : 0, calls, [n, 2].reduce((a, b) => a * b, 3)];
  },
};

const constants = {
  table: [
    [1, 2, 3],
    [4, 5, 6],
  ],
};
const bump = (_, list, at) => {
  list[at] += 10;
};

function storeResults(k, a, out) {
  const [i] = k.index;
  for (const [place, value] of k.compute(a[i]).entries()) out.set(i, place, value);
}

inEveryMode("lists and objects", (test) => {
  for (const [title, compute] of Object.entries(CASES)) {
    test(title, (run) =>
      assertMatchesJavaScript(run, storeResults, [WIDTH], [input, filled([WIDTH, 4], "int32", -1)], {
        constants,
        helpers: { compute, bump },
      }),
    );
  }

  const counting = (shape) => fromIndices(shape, "float32", (index) => index * index - 7);

  test("rows and blocks of arrays are lists", async (run) => {
    const rearrange = (k, points, matrices, rows, blocks) => {
      const [i] = k.index;
      const point = points.vec3(i);
      const matrix = matrices.mat3(i);
      point[i % 3] += 1;
      matrix[1][i % 3] = point[0];
      rows.set(i, point);
      blocks.set(i, matrix);
      blocks.set(i, 0, matrices.vec3(i, 2));
    };
    const [points, matrices] = [counting([7, 3]), counting([7, 3, 3])];
    const args = [points, matrices, filled([7, 3], "float32", 0), filled([7, 3, 3], "float32", 0)];
    await assertMatchesJavaScript(run, rearrange, [7], args);
  });
});

onEveryDevice("lists in checked kernels", (test) => {
  const faults = [
    [(k, a) => a.set(0, 0, [1, 2, 3][k.index[0]]), /A list of 3 has no item 3/],
    [(k, a) => a.set(0, 0, k.bump([1, 2], 1 - k.index[0]) ?? 0), /A list of 2 has no item -[12]/],
    [(k, a) => a.set(0, 0, a.vec3(k.index[0])[0]), /A list of 3 does not match axis 1 .* length 4/],
    [(k, a) => a.set(k.index[0], [1, 2]), /A list of 2 does not match axis 1 .* length 4/],
  ];
  test("a bad index or length is reported", { once: true }, async (device) => {
    for (const [source, pattern] of faults) {
      const array = device.zeros([4, 4]);
      kernel(source, { helpers: { bump } }).launch([4], array);
      await assert.rejects(download(array), kernelError(pattern));
    }
  });
});

onEveryDevice("complex elements", (test) => {
  test("are copies whose parts can be changed", { once: true }, async (device) => {
    const values = device.array(Float32Array.of(1, 2, 3, 4), { shape: [2], dtype: "complex64" });
    const shift = vectorize((z) => {
      z.re += z.im;
      return z;
    });
    assert.deepEqual([...(await shift(values).read())], [3, 2, 7, 4]);
    assert.deepEqual([...(await values.read())], [1, 2, 3, 4]);
  });
});
