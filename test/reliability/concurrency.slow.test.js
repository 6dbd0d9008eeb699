import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ArgumentError } from "voxkiln";
import { onEveryDevice } from "../support/devices.js";
import { FAILING_JOBS, JOBS, prepare, runInScope } from "./jobs.js";
import { assertSameResult } from "./same-result.js";

const SEEDS = [1, 2, 3];

/** Each job with each seed, and what it gives when it has the device to itself. Other tests show that to be right. */
async function runOneByOne(device) {
  const tasks = JOBS.flatMap((job) => SEEDS.map((seed) => ({ job, seed })));
  for (const task of tasks) task.expected = await runInScope(device, task.job, task.seed);
  return tasks;
}

const byEngine = new WeakMap();

function tasksFor(device) {
  if (!byEngine.has(device.engine)) byEngine.set(device.engine, runOneByOne(device));
  return byEngine.get(device.engine);
}

const assertRight = (result, { job, seed, expected }) => assertSameResult(result, expected, `${job.name} (${seed})`);

/** All start in the same turn, or with `isStaggered` one in each turn, so that they meet at different stages. */
function runTogether(tasks, run, { isStaggered = false } = {}) {
  return tasks.map(async (task, place) => {
    for (let turn = 0; isStaggered && turn < place; turn++) await nextTurn();
    assertRight(await run(task), task);
  });
}

/** No task is still running when the first failure is reported. */
async function finishAll(promises) {
  await Promise.allSettled(promises);
  await Promise.all(promises);
}

/** Ends a job's scope after so many of its waits for the device, and gives whether that was before its end. */
async function abandon(device, task, waits) {
  const scope = device.scope();
  const outcome = prepare(scope, task.job, task.seed)().then(
    (result) => ({ result }),
    (error) => ({ error }),
  );
  for (let wait = 0; wait < waits; wait++) await device.synchronize();
  scope.dispose();
  const { result, error } = await outcome;
  if (!error) assertRight(result, task);
  else if (!(error instanceof ArgumentError && /disposed/.test(error.message))) throw error;
  return error !== undefined;
}

onEveryDevice("concurrent tasks", (test) => {
  test("on one scope get what each would get alone", async (device) => {
    const tasks = await tasksFor(device);
    await finishAll(runTogether(tasks, ({ job, seed }) => prepare(device, job, seed)()));
  });

  test("on scopes of their own get the same, and leave nothing behind", { once: true }, async (device) => {
    const tasks = await tasksFor(device);
    const { liveBytes } = device.memory();
    await finishAll(runTogether(tasks, ({ job, seed }) => runInScope(device, job, seed), { isStaggered: true }));
    assert.equal(device.memory().liveBytes, liveBytes);
  });

  test("may share their inputs", { once: true }, async (device) => {
    const tasks = (await tasksFor(device)).filter(({ job, seed }) => seed === 1 && job.name !== "a kernel in place");
    const runs = new Map(tasks.map((task) => [task, prepare(device, task.job, task.seed)]));
    await finishAll(runTogether([...tasks, ...tasks, ...tasks], (task) => runs.get(task)()));
  });

  test("may read large arrays, which are overwritten or freed at once", { large: true }, async (device) => {
    // On CUDA, one such read goes through Node's threads and the others lock their pages.
    const reads = [1, 2, 3, 4].map(async (value) => {
      const array = device.array(new Int32Array(9 * 2 ** 20 + value).fill(value));
      const read = array.read();
      if (value % 2) array.assign(0);
      else array.dispose();
      assert.equal(
        (await read).findIndex((element) => element !== value),
        -1,
      );
    });
    await finishAll(reads);
  });

  test("are not disturbed by others that fail", { once: true }, async (device) => {
    const tasks = await tasksFor(device);
    const { liveBytes } = device.memory();
    const work = runTogether(tasks, ({ job, seed }) => runInScope(device, job, seed), { isStaggered: true });
    const failures = FAILING_JOBS.map(async (job) => {
      for (let seed = 1; seed <= 20; seed++) {
        await assert.rejects(runInScope(device, job, seed), job.failure, job.name);
        await nextTurn();
      }
    });
    await finishAll([...work, ...failures]);
    assert.equal(device.memory().liveBytes, liveBytes);
  });

  test("are not disturbed by others whose scopes end under them", { once: true }, async (device) => {
    const tasks = await tasksFor(device);
    const { liveBytes } = device.memory();
    const abandoned = tasks.map((task) => abandon(device, task, (task.seed - 1) ** 2));
    await finishAll([...runTogether(tasks, ({ job, seed }) => runInScope(device, job, seed)), ...abandoned]);
    assert.ok((await Promise.all(abandoned)).includes(true), "every job was done before its scope ended");
    assert.equal(device.memory().liveBytes, liveBytes);
  });
});
