import assert from "node:assert/strict";
import { kernel } from "voxkiln";
import { onEveryDevice } from "../support/devices.js";
import { fromIndices } from "../support/host-arrays.js";

/** Runs a kernel both ways on fresh arguments, and gives what the arrays became in the debug run, which must be the same. */
async function bothWays(subject, grid, makeArguments) {
  const outcomes = [];
  for (const method of ["debug", "launch"]) {
    const args = makeArguments();
    await subject[method](grid, ...args);
    outcomes.push(await Promise.all(args.map((value) => value.toList?.() ?? value.status?.() ?? value)));
  }
  assert.deepEqual(outcomes[0], outcomes[1]);
  return outcomes[0];
}

onEveryDevice("debug", (test) => {
  test("runs the very function, thread by thread", { once: true }, async (device) => {
    const seen = [];
    const a = device.array([
      [1, 2],
      [3, 4],
    ]);
    await kernel((k, values) => seen.push([...k.index, values.get(...k.index)])).debug([2, 2], a.T);
    assert.deepEqual(seen, [
      [0, 0, 1],
      [0, 1, 3],
      [1, 0, 2],
      [1, 1, 4],
    ]);
  });

  test("gives what a launch gives: views, conversions, rows, helpers and atomics", { once: true }, async (device) => {
    const busy = kernel(
      (k, source, rows, totals, waves, list, scale) => {
        const [i] = k.index;
        const own = k.local("int8", 2);
        own[i % 2] = k.twice(source[i]) * k.gain;
        rows.set(i, [own[0], own[1], source[i] * scale]);
        k.atomicAdd(totals, 0, k.popcount(i));
        k.atomicMax(totals, 1, k.bitcast("int32", source[i]));
        waves[i] = { re: waves[i].im, im: k.int32(source[i] / 4) };
        list.push(i);
      },
      { constants: { gain: 9 }, helpers: { twice: (_, x) => 2 * x } },
    );
    const [, rows] = await bothWays(busy, [6], () => [
      device.array(fromIndices([2, 3], "float32", (index) => 3 * index)).T,
      device.zeros([6, 3], { dtype: "uint16" }),
      device.zeros([2], { dtype: "int32" }),
      device.zeros([6], { dtype: "complex64" }).assign({ re: 1, im: 2 }),
      device.appendList({ capacity: 4 }),
      -1.5,
    ]);
    assert.deepEqual(rows[1], [0, 65536 - 94, 65536 - 13]);
  });

  test("runs whole groups, which share out a spread", { once: true }, async (device) => {
    const label = kernel(
      (k, out) => {
        for (const i of k.spread(3, 8)) out.set(k.group[0], i, 100 * k.groupCount[0] + 10 * k.index[0] + k.thread);
      },
      { groupSize: 4 },
    );
    const [out] = await bothWays(label, [5], () => [device.zeros([2, 8])]);
    assert.deepEqual(out[1], [0, 0, 0, 240, 251, 262, 273, 240]);
  });

  test("views of one array see each other's writes", { once: true }, async (device) => {
    const a = device.array([1, 0, 0, 0]);
    await kernel((k, from, to) => to.set(...k.index, 2 * from.get(...k.index))).debug(
      [3],
      a.slice(":-1"),
      a.slice("1:"),
    );
    assert.deepEqual(await a.toList(), [1, 2, 4, 8]);
  });

  test("looks into a launch whose fault was reported", { once: true }, async (device) => {
    const [a, b] = [device.zeros([2]), device.zeros([2])];
    const fill = kernel((k, values) => values.set(...k.index, 7));
    fill.launch([3], a);
    await assert.rejects(a.read(), /Index 2/);
    await kernel((k, from, to) => to.set(...k.index, from.get(...k.index))).debug([2], a, b);
    await assert.rejects(b.read(), /Index 2/);
    await fill.debug([2], a);
    assert.deepEqual(await a.toList(), [7, 7]);
  });

  test("refuses the launches that a device would", { once: true }, async (device) => {
    const copy = kernel((_, from, to) => to.set(0, from[0]), { groupSize: [1, 1] });
    const a = device.zeros([1]);
    await assert.rejects(copy.debug([1, 1], a), { name: "KernelError", message: /takes 2 arguments/ });
    await assert.rejects(copy.debug([1], a, a), { name: "KernelError", message: /groups have 2 axes/ });
  });

  test("refuses a barrier by name, reports a bad index, and changes nothing then", { once: true }, async (device) => {
    const a = device.zeros([2, 2]);
    const waits = kernel(
      (k, values) => {
        values[0] = 1;
        k.barrier();
      },
      { groupSize: 2 },
    );
    await assert.rejects(waits.debug([2], a), {
      name: "KernelError",
      message: /cannot run a kernel that waits at k\.barrier\(\)/,
    });
    const strays = kernel((k, values) => values.set(0, k.index[0], 1));
    await assert.rejects(strays.debug([3], a), {
      name: "KernelError",
      message: /Index 2 is outside axis 1 of `\w+`, which has length 2/,
    });
    assert.deepEqual(await a.toList(), [
      [0, 0],
      [0, 0],
    ]);
  });
});
