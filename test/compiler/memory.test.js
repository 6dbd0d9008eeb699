import assert from "node:assert/strict";
import { assertArraysEqual } from "../support/assertions.js";
import { supported } from "../support/features.js";
import { uniformNoise } from "../support/generators.js";
import { filled, fromIndices } from "../support/host-arrays.js";
import { rangeOf } from "./numbers.js";
import { assertMatchesJavaScript, inEveryMode } from "./support.js";

const noise = (shape, dtype = "int32") => uniformNoise(shape, { seed: 2, dtype, high: 100 });

inEveryMode("grids and arrays", (test) => {
  const visit = (k, out) => {
    let flat = 0;
    for (const axis of k.unroll(k.index.length)) flat = flat * out.shape[axis] + k.index[axis];
    out.set(...k.index, out.get(...k.index) + flat + 1);
  };
  test("each index of a grid is visited once", async (run) => {
    for (const grid of [[1], [4], [1031], [3, 57], [5, 1, 122], [7, 9, 2], [0], [3, 0, 2]]) {
      const [out] = await run(visit, grid, [filled(grid, "int32", 0)]);
      assertArraysEqual(
        out,
        fromIndices(grid, "int32", (index) => index + 1),
      );
    }
  });

  test("a grid may have more than 65,535 rows or planes", async (run) => {
    const count = (k, counts) => k.atomicAdd(counts, k.index[0], 1);
    const launches = [
      [[70001, 1], 1],
      [[70001, 1, 2], 2],
      // Without groups, a block takes several rows or planes, up to these numbers.
      [[4 * 65535 + 3, 33]],
      [[65535 + 3, 3, 33]],
    ];
    for (const [grid, groupSize] of launches) {
      const [counts] = await run(count, grid, [filled([grid[0]], "int32", 0)], { groupSize });
      assertArraysEqual(counts, filled([grid[0]], "int32", grid[1] * (grid[2] ?? 1)));
    }
  });

  test("each axis may have more than 65,535 groups", async (run) => {
    const mark = (k, out) => {
      out[k.group[k.axis]] += k.group[k.axis] + k.groupCount[k.axis];
    };
    const count = 65535 + 4;
    for (const axis of [0, 1, 2]) {
      const options = { groupSize: 1, constants: { axis } };
      const [out] = await run(mark, [1, 1, 1].with(axis, count), [filled([count], "int32", 0)], options);
      assertArraysEqual(
        out,
        fromIndices([count], "int32", (group) => group + count),
      );
    }
  });

  test("neighbouring threads store narrow elements without undoing each other", async (run) => {
    // The elements of one word go to threads of one group, or of groups far apart. Every fifth is left alone.
    const scatter = (k, a, out, stride) => {
      const place = (k.index[0] * stride) % out.length;
      if (place % 5 !== 0) out[place] = a[place];
    };
    for (const dtype of ["bool", "int8", "uint8", "int16", "uint16"]) {
      const [low, high] = dtype === "bool" ? [0, 1] : rangeOf(dtype).map(Number);
      const [a, before] = [1, 2].map((seed) => uniformNoise([10007], { seed, dtype, low, high: high + 1 }));
      for (const stride of [1, 2503]) await assertMatchesJavaScript(run, scatter, a.shape, [a, before, stride]);
    }
  });

  test("loads may be shifted, clamped, strided, reversed or gathered", async (run) => {
    const mix = (k, a, out) => {
      const [y, x] = k.index;
      const last = a.shape[1] - 1;
      const neighbours = a.get(y, Math.max(x - 1, 0)) + 2 * a.get(y, Math.min(x + 2, last));
      out.set(y, last - x, neighbours + 3 * a.get(y, last - x) + a[2 * x] + a[a.get(y, x) | 0] + a[y] + a[x + 5]);
    };
    for (const dtype of supported(run.device, ["int8", "uint16", "int32", "float64"])) {
      const a = fromIndices([3, 57], dtype, (index) => (index * 37) % 100);
      await assertMatchesJavaScript(run, mix, a.shape, [a, filled(a.shape, "int32", 0)]);
    }
  });

  test("an index with an offset holds inside a branch on which lanes differ", (run) => {
    const copySome = (k, a, out) => {
      const next = k.index[0] + 1;
      if (a[next] > 50) out[next] = a[next];
    };
    return assertMatchesJavaScript(run, copySome, [23], [noise([24]), filled([24], "int32", 0)]);
  });

  test("an array that is passed twice shows its own writes", async (run) => {
    const overwrite = (k, before, after, seen) => {
      const [i] = k.index;
      const old = before[i];
      after[i] = old + 1;
      seen[i] = before[i] * 1000 + old;
    };
    for (const dtype of ["uint8", "int16", "int32", "float32"]) {
      const both = noise([23], dtype);
      await assertMatchesJavaScript(run, overwrite, [23], [both, both, filled([23], "int32", 0)]);
    }
  });

  test("a kernel may get its arrays apart, or the same in any two places", async (run) => {
    const combine = (k, first, second, third) => {
      const [i] = k.index;
      second[i] += first[i];
      third[i] += 2 * first[i] + second[i];
    };
    const [a, b, c] = [1, 2, 3].map((seed) => uniformNoise([23], { seed, dtype: "int32", high: 100 }));
    for (const args of [
      [a, b, c],
      [a, a, c],
      [a, b, a],
      [a, b, b],
      [a, a, a],
      [a, b, c],
    ]) {
      await assertMatchesJavaScript(run, combine, [23], args);
    }
  });

  test("local arrays start as zeros and narrow what they store, in registers and in memory", (run) => {
    const tally = (k, a, out) => {
      const [i] = k.index;
      for (let round = 0; round < 2; round++) {
        const [fixed, indexed, long] = [k.local("int8", 2), k.local("uint8", 5), k.local("int32", 300)];
        for (const step of k.unroll(4)) {
          fixed[step % 2] += a[i] + step;
          indexed[(a[i] + step * i) % indexed.length] += 200;
          long[299 - step] += step;
        }
        out[i] += fixed[0] - 3 * fixed[1] + indexed[i % 5] + long[297];
      }
    };
    return assertMatchesJavaScript(run, tally, [1031], [noise([1031]), filled([1031], "int32", 0)]);
  });

  test("a counter that starts from an argument can index through a conditional", async (run) => {
    const gather = (k, a, out, first) => {
      for (let step = first; step < first + 3; step++) out[k.index[0]] += a[k.index[0] % 2 ? step : step + 1];
    };
    await assertMatchesJavaScript(run, gather, [11], [noise([16], "int32"), filled([11], "int32", 0), 5]);
  });

  test("load4 and store4 move four elements", async (run) => {
    const rotate = (k, a, out) => {
      const [, second, third, fourth] = k.load4(a, 4 * k.index[0] + 4);
      k.store4(out, 4 * k.index[0], [second, third, fourth, 9]);
    };
    for (const dtype of supported(run.device, ["uint8", "int32", "float32", "float64"])) {
      await assertMatchesJavaScript(run, rotate, [11], [noise([48], dtype), filled([48], dtype, 0)]);
    }
  });

  test("a spread folds its iterations into outer variables", async (run) => {
    const fold = (k, a, out) => {
      const [end] = k.index;
      let [sum, least, greatest, any, all] = [5, 1000, -1, 0, -1];
      for (const j of k.spread(2, end)) {
        if (a[j] > 90) continue;
        sum += a[j];
        least = Math.min(least, a[j]);
        if (a[j] > greatest) greatest = a[j];
        any |= a[j];
        all &= a[j] | 64;
      }
      for (const [column, value] of [sum, least, greatest, any, all].map((value, place) => [place, value])) {
        out.set(end, column, value);
      }
    };
    for (const dtype of supported(run.device, ["int32", "float32", "float64"])) {
      const a = fromIndices([19], dtype, (index) => (index * 37) % 100);
      await assertMatchesJavaScript(run, fold, [20], [a, filled([20, 5], dtype, 0)]);
    }
  });

  test("a spread over a whole number of lanes leaves out none", async (run) => {
    const mark = (k, out) => {
      for (const j of k.spread(k.begin, k.end)) out[j + 8] += 1;
    };
    for (const [begin, end] of [
      [0, 8],
      [-3, 5],
      [-7, -3],
      [1, 3],
      [6, 2],
    ]) {
      const [{ data }] = await run(mark, [1], [filled([16], "int32", 0)], { constants: { begin, end } });
      assert.deepEqual(
        [...data],
        [...data.keys()].map((place) => Number(place - 8 >= begin && place - 8 < end)),
      );
    }
  });
});
