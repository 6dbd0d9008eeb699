import assert from "node:assert/strict";
import { kernel } from "voxkiln";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";

const pushMultiples = kernel((k, step, list) => {
  const [i] = k.index;
  if (i % step === 0) list.push([i, i / 2, -1]);
});

const byFirst = (rows) => rows.toSorted((a, b) => a[0] - b[0]);
const multiples = (step, end) =>
  Array.from({ length: Math.ceil(end / step) }, (_, n) => [n * step, (n * step) >> 1, 65535]);

onEveryDevice("append lists", (test) => {
  test("collect converted rows over several launches", { once: true }, async (device) => {
    const list = device.appendList({ capacity: 20_000, columns: 3, dtype: "uint16" });
    assert.deepEqual((await list.toArray()).shape, [0, 3]);
    pushMultiples.launch([50_000], 7, list);
    const first = list.toArray();
    pushMultiples.launch([10], 7, list);
    assert.deepEqual(await list.status(), { count: 7145, overflow: 0 });
    list.clear();
    pushMultiples.launch([10], 3, list);
    assert.deepEqual(byFirst(await (await first).toList()), multiples(7, 50_000));
    assert.deepEqual(byFirst(await (await list.toArray()).toList()), multiples(3, 10));
  });

  for (const checked of [true, false]) {
    test(`report an overflow and write nothing past their end, ${checked ? "checked" : "unchecked"}`, {
      once: true,
    }, async (device) => {
      const pushAll = kernel((k, list, fitted) => k.atomicAdd(fitted, 0, list.push(k.index[0] + 1)), { checked });
      const list = device.appendList({ capacity: 5, dtype: "int32" });
      const fitted = device.zeros([1], { dtype: "int32" });
      const withPadding = list.rows.reinterpret("int32", [16]).assign(0);
      pushAll.launch([100_000], list, fitted);
      assert.deepEqual([await list.status(), await fitted.item()], [{ count: 5, overflow: 99_995 }, 5]);
      await assert.rejects(list.toArray(), /100000 rows were pushed to a list that holds 5.*capacity of 100000/);
      assert.equal(new Set(await (await list.toArray({ allowOverflow: true })).read()).size, 5);
      assert.deepEqual(await withPadding.slice("5:").toList(), new Array(11).fill(0));
    });
  }

  test("stop counting before the counter wraps around", { once: true }, async (device) => {
    const list = device.appendList({ capacity: 1, columns: 3 });
    list.counter.assign(2 ** 31 - 2);
    pushMultiples.launch([1000], 1, list);
    assert.deepEqual(await list.status(), { count: 1, overflow: 2 ** 31 - 1 });
  });

  test("two lists in one launch keep their own counts", { once: true }, async (device) => {
    const split = kernel((k, even, odd) =>
      k.index[0] % 2 === 0 ? even.push(k.index[0], even.capacity) : odd.push(k.index),
    );
    const [even, odd] = [
      device.appendList({ capacity: 4, columns: 2 }),
      device.appendList({ capacity: 0, columns: 1 }),
    ];
    split.launch([3], even, odd);
    assert.deepEqual(byFirst(await (await even.toArray()).toList()), [
      [0, 4],
      [2, 4],
    ]);
    assert.deepEqual(await odd.status(), { count: 0, overflow: 1 });
  });

  test("a row of the wrong length is reported", { once: true }, async (device) => {
    const list = device.appendList({ capacity: 4, columns: 4 });
    pushMultiples.launch([1], 1, list);
    await assert.rejects(list.status(), /A list of 3 does not match axis 1 of .*, which has length 4/);
  });

  test("belong to their scope, and refuse bad options", { once: true }, async (device) => {
    const { liveBytes } = device.memory();
    const scope = device.scope();
    const list = scope.appendList({ capacity: 4, columns: 3 });
    scope.dispose();
    await assertRefuses(() => pushMultiples.launch([1], 1, list), "", "disposed");
    for (const bad of [{ capacity: -1 }, { capacity: undefined }, { columns: 0 }, { dtype: "int" }, { size: 1 }]) {
      await assertRefuses(() => device.appendList({ capacity: 4, ...bad }), "appendList", `\`${Object.keys(bad)}\``);
    }
    assert.equal(device.memory().liveBytes, liveBytes);
  });
});
