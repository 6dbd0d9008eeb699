import assert from "node:assert/strict";
import { test } from "node:test";
import { kernel } from "voxkiln";
import { openWith } from "../../dist/array/open.js";
import { addRaceChecks } from "./race-checks.js";

const THREADS = 64;

/** Two groups, so that the second meets what the first has left. */
async function run(t, statements) {
  const device = (await openWith("cpu", [], { checksAll: true, wideGroups: true, threads: 1 })).scope();
  t.after(() => device.dispose());
  device.engine.observer.compiled = addRaceChecks;
  const start = `const tile = k.shared("int32", ${THREADS}); const me = k.thread; tile[me] = me; k.barrier(); let seen = 0;`;
  const source = `return function sharing(k, out) { ${start} ${statements} k.barrier(); out[k.index[0]] = seen + tile[me]; }`;
  const out = device.zeros([2 * THREADS], { dtype: "int32" });
  kernel(new Function(source)(), { groupSize: THREADS }).launch(out.shape, out);
  return await out.read();
}

for (const [kind, statements] of [
  ["store", "seen = tile[5]; if (me === 63) tile[5] = 1;"],
  ["store", "if (me === 0 || me === 63) seen = tile[5]; if (me === 63) tile[5] = 1;"],
  ["load", "if (me === 0) tile[5] = 1; seen = tile[5];"],
  ["store", "if (me < 2) tile[5] = me;"],
  ["load", "if (me === 0) k.atomicAdd(tile, 5, 1); else seen = tile[5];"],
  ["claim", "if (me === 0) tile[5] = 1; else k.atomicMax(tile, 5, me);"],
  ["atomic", "if (me === 0) tile[5] = 1; else k.atomicAdd(tile, 5, 1);"],
]) {
  test(`the race checks find ${statements}`, (t) =>
    assert.rejects(run(t, statements), new RegExp(`${kind} races with another thread at index 5`)));
}

for (const [statements, expected] of [
  ["seen = tile[5] + tile[63 - me];", () => 68],
  ["k.atomicAdd(tile, 5, 1);", (me) => (me === 5 ? 69 : me)],
  ["if (me > tile[5]) k.atomicMax(tile, 5, me);", (me) => (me === 5 ? 63 : me)],
  ["seen = tile[63 - me]; k.barrier(); tile[me] = 2 * tile[me];", (me) => 63 + me],
]) {
  test(`the race checks let ${statements} pass`, async (t) => {
    assert.deepEqual(
      await run(t, statements),
      Int32Array.from({ length: 2 * THREADS }, (_, place) => expected(place % THREADS)),
    );
  });
}
