import { assertArraysEqual } from "../support/assertions.js";
import { widestFloat } from "../support/features.js";
import { uniformNoise } from "../support/generators.js";
import { filled, fromIndices, fromPoints } from "../support/host-arrays.js";
import { assertMatchesJavaScript, inEveryMode } from "./support.js";

const THREADS = 768;
const input = uniformNoise([THREADS], { seed: 3, dtype: "int32", high: 50 });

const KERNELS = {
  "a tree of sums, with barriers in a loop": (k, a, out) => {
    const sums = k.shared("int32", k.groupSize);
    sums[k.thread] = a[k.index[0]];
    for (let step = 1; step < k.groupSize; step *= 2) {
      k.barrier();
      if (k.thread % (2 * step) === 0 && k.thread + step < k.groupSize) sums[k.thread] += sums[k.thread + step];
    }
    if (k.thread === 0) out[k.group[0]] = sums[0];
  },
  "values, variables and local arrays that cross barriers in branches": (k, a, out) => {
    const [i] = k.index;
    const [tile, own] = [k.shared(k.float, k.groupSize), k.local("int32", 3)];
    const isOdd = a[i] % 2 === 1;
    let total = a[i];
    own[a[i] % 3] = i;
    if (k.group[0] % 3 === 0) return;
    if (a[k.group[0]] > 20) {
      tile[k.thread] = total * 0.5;
      k.barrier();
      total += tile[k.groupSize - 1 - k.thread] * 2;
    } else {
      k.barrier();
      total = -total;
    }
    out[i] = isOdd ? total : own[i % 3];
  },
  "threads that leave on their own after the last barrier": (k, a, out) => {
    const tile = k.shared("int32", k.groupSize);
    if (k.group[0] === 1) return;
    for (let step = 0; step < 2; step++) if (k.group[0] === 4 + step) return;
    tile[k.thread] = a[k.index[0]];
    k.barrier();
    for (let other = 0; other < k.groupSize; other++) if (tile[other] > tile[k.thread] + 20) return;
    out[k.index[0]] = 1;
  },
  "a group that leaves a loop together, also from code without a barrier": (k, _, out) => {
    for (let round = 0; round < 9; round++) {
      k.barrier();
      for (let step = 0; step < 3; step++) {
        out[k.index[0]] += step + 1;
        if (round + step === 3) break;
        if (round + step === 7 + k.group[0]) return;
      }
    }
  },
};

inEveryMode("groups", (test) => {
  for (const [title, source] of Object.entries(KERNELS)) {
    test(title, async (run) => {
      const constants = { float: widestFloat(run.device) };
      for (const groupSize of [1, 6, 256]) {
        await assertMatchesJavaScript(run, source, [THREADS], [input, filled([THREADS], "int32", 0)], {
          groupSize,
          constants,
        });
      }
    });
  }

  test("a broadcast can steer a loop with barriers", async (run) => {
    const countDown = (k, a, out) => {
      let left = a[k.index[0]];
      while (k.broadcast(left) > 0) {
        left -= 10;
        out[k.index[0]]++;
      }
    };
    for (const groupSize of [1, 64]) {
      const [, out] = await run(countDown, [THREADS], [input, filled([THREADS], "int32", 0)], { groupSize });
      const rounds = (index) => Math.ceil(input.data[index - (index % groupSize)] / 10);
      assertArraysEqual(out, fromIndices([THREADS], "int32", rounds));
    }
  });

  test("groups of several axes run whole, and know their places", async (run) => {
    const describe = (k, out) => {
      const facts = [k.thread, k.groupSize, ...k.group, ...k.groupCount];
      for (const place of k.unroll(8)) out.set(...k.index, place, facts[place]);
    };
    const shape = [3, 6, 16, 8];
    const [out] = await run(describe, [3, 5, 9], [filled(shape, "int32", -1)], { groupSize: [3, 8] });
    const facts = (z, y, x) => [(y % 3) * 8 + (x % 8), 24, z, Math.floor(y / 3), x >> 3, 3, 2, 2];
    assertArraysEqual(
      out,
      fromPoints(shape, "int32", ([z, y, x, place]) => facts(z, y, x)[place]),
    );
  });

  test("a square group transposes its tile", async (run) => {
    const transpose = (k, a, out) => {
      const tile = k.shared(a.dtype, 64);
      const [y, x] = [k.thread >> 3, k.thread & 7];
      tile[k.thread] = a.get(...k.index);
      k.barrier();
      out.set(8 * k.group[1] + y, 8 * k.group[0] + x, tile[8 * x + y]);
    };
    for (const dtype of ["uint8", "float32", "int64"]) {
      const a = fromPoints([16, 24], dtype, ([y, x]) => 7 * y + x);
      const [, out] = await run(transpose, a.shape, [a, filled([24, 16], dtype, 0)], { groupSize: [8, 8] });
      assertArraysEqual(
        out,
        fromPoints(out.shape, dtype, ([x, y]) => 7 * y + x),
      );
    }
  });

  test("a group shares out a spread, and each thread folds its part", async (run) => {
    const sumUp = (k, a, totals) => {
      let sum = 0;
      for (const j of k.spread(k.group[0], 101)) sum += a[j];
      k.atomicAdd(totals, k.group[0], sum);
    };
    const expected = fromIndices([3], "int32", (group) => input.data.subarray(group, 101).reduce((a, b) => a + b));
    for (const groupSize of [1, 32, 256]) {
      const [, totals] = await run(sumUp, [3 * groupSize], [input, filled([3], "int32", 0)], { groupSize });
      assertArraysEqual(totals, expected);
    }
  });
});
