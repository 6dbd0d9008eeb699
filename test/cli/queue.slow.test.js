import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, test } from "node:test";
import { readImage } from "voxkiln/io";
import { QUEUE } from "../../dist/blocks/queue/job.js";
import { VERSION } from "../../dist/cli/version.js";
import { spotsInNoise } from "../support/generators.js";
import { addressOf, cluster, freePort, HOST, NEEDS_PACKAGES, NEEDS_REDIS, PASSWORD, SECRET } from "./cluster.js";
import { RESULT_FILES, sandbox, twoSpots } from "./support.js";

const SPOTS = "--sigma 1 --threshold 300";
const RUN = "shared/out/unfinished.voxkiln";

/** Thirty spots, some of them touching, which a small memory cuts into many blocks. */
function manySpots() {
  const spots = Array.from({ length: 30 }, (_, index) => ({
    centre: [3 + ((index * 7) % 26), 4 + ((index * 23) % 72), 4 + ((index * 37) % 88)],
    radius: 5,
    height: 800 + 10 * index,
  }));
  return spotsInNoise([32, 80, 96], { seed: 2, spots, background: 100, noise: 5 });
}

/** Runs `command` in memory, and compares that with what lies in shared/out. */
async function assertAsInMemory(box, command, labels = "labels.tif") {
  await box.start(`${command} -o memory`).exitsWith(0);
  assert.equal(box.json("memory/run.json").blocks, undefined);
  assert.ok(box.json("memory/run.json").count > 20);
  assert.ok(box.json("shared/out/run.json").blocks.count >= 4);
  const [rows, expectedRows] = [box.rows("shared/out/objects.csv"), box.rows("memory/objects.csv")];
  assert.deepEqual(rows.map(Object.keys), expectedRows.map(Object.keys));
  // Blocks add up floats in another order.
  for (const [place, row] of expectedRows.entries())
    for (const [column, value] of Object.entries(row))
      assert.ok(
        Math.abs(rows[place][column] - value) <= 1e-9 * Math.max(Math.abs(value), 1),
        `${column}, row ${place}`,
      );
  const [found, expected] = await Promise.all(
    [`shared/out/${labels}`, "memory/labels.tif"].map((name) => readImage(box.path(name))),
  );
  assert.deepEqual([found.shape, found.data], [expected.shape, expected.data]);
  assert.doesNotMatch(box.text("shared/out/run.json"), SECRET);
  assert.equal(existsSync(box.path(RUN)), false);
}

const recordsIn = (box, folder) => box.list(folder).filter((name) => name.endsWith(".bin"));

// They mostly wait, for a lock to run out or for a job's next try.
describe("a queue", { concurrency: 3 }, () => {
  test("gives the in-memory result although a worker is killed and Redis restarts", NEEDS_REDIS, async (t) => {
    const box = await cluster(t);
    await box.save("shared/a.tif", manySpots());
    const doomed = await box.startWorker("", { fault: "holdObjects" });
    const command = `spots shared/a.tif ${SPOTS}`;
    const run = box.start(`${command} -o shared/out --memory 4M --format zarr --queue ${addressOf(box.port)}`);
    const [, step, block] = await doomed.says(/holding .*\/(objects-\w+)\/(\d+)\.bin/);
    const survivor = await box.startWorker("", { fault: "holdZarr" });
    await doomed.kill();
    await survivor.says(new RegExp(`block ${block} of ${step} done`));

    await survivor.says(/holding/);
    await box.killRedis();
    await box.startRedis();
    survivor.signal("SIGUSR2");
    await run.exitsWith(0);
    await assertAsInMemory(box, command, "labels.ome.zarr");
    assert.equal(box.json("shared/out/run.json").blocks.queue, `${HOST}:${box.port}`);
    survivor.signal("SIGTERM");
    await survivor.exitsWith(0);
  });

  test("hands out again the jobs that Redis has lost, to two workers", NEEDS_REDIS, async (t) => {
    const box = await cluster(t);
    await box.save("shared/a.ome.zarr", { ...manySpots(), spacing: [2, 1, 1] });
    const options = { fault: "holdObjects" };
    const workers = await Promise.all([box.startWorker("", options), box.startWorker("--memory 1G", options)]);
    const command = "particles shared/a.ome.zarr --no-split --spacing 3,1,1";
    const run = box.start(`${command} -o shared/out --memory 2M --queue`);
    await Promise.all(workers.map((worker) => worker.says(/holding/)));
    await box.killRedis();
    await box.startRedis();
    for (const worker of workers) worker.signal("SIGUSR2");
    await run.exitsWith(0);
    await assertAsInMemory(box, command);
  });

  test("keeps the finished blocks when Redis stays away, and goes on from them", NEEDS_REDIS, async (t) => {
    const box = await cluster(t);
    await box.save("shared/a.tif", manySpots());
    const worker = await box.startWorker("--queue-timeout 3", { fault: "holdObjects" });
    const command = "spots shared/a.tif --sigma 1 --threshold otsu";
    const onQueue = `${command} -o shared/out --memory 7M --queue`;
    const run = box.start(`${onQueue} --queue-timeout 3 --verbose`);
    await worker.says(/holding/);
    await box.killRedis();
    const lost = `Redis at ${HOST}:${box.port} could not be reached for 3 s`;
    await run.exitsWith(1, new RegExp(`${lost}.* The finished blocks are kept`));
    worker.signal("SIGUSR2");
    await worker.exitsWith(1, new RegExp(lost));
    assert.ok(recordsIn(box, RUN).some((name) => name.startsWith("survey-")));
    assert.ok(RESULT_FILES.every((name) => !existsSync(box.path(`shared/out/${name}`))));
    assert.doesNotMatch(box.text(`${RUN}/plan.json`), SECRET);

    await box.startRedis();
    const resumed = box.start(onQueue);
    await resumed.says(/warning: no worker is connected/);
    const next = await box.startWorker();
    await resumed.exitsWith(0, /resuming/);
    await next.says(/of objects-\w+ done/);
    assert.doesNotMatch(next.output, /survey/);
    await assertAsInMemory(box, command);
  });

  test("fails a run that leads a worker outside its root, or needs more than its memory", NEEDS_REDIS, async (t) => {
    const box = await cluster(t);
    mkdirSync(box.path("shared-not"));
    for (const name of ["shared-not/a.tif", "shared/a.tif", "shared/a.ome.zarr"]) await box.save(name, twoSpots());
    await box.save("shared/large.tif", manySpots());
    symlinkSync(box.path("shared-not"), box.path("shared/away"));
    symlinkSync(box.path("shared/a.tif"), box.path("shared/near.tif"));
    const chunk = "shared/a.ome.zarr/0/c/0/0/0";
    renameSync(box.path(chunk), box.path("shared-not/chunk"));
    symlinkSync(box.path("shared-not/chunk"), box.path(chunk));
    await box.startWorker("--memory 3M");

    const run = (input, output) => box.start(`spots ${input} ${SPOTS} -o ${output} --queue`);
    const refuses = async (input, output, pattern) => {
      await run(input, output).exitsWith(1, new RegExp(`failed on the worker .*${pattern}`));
      assert.equal(existsSync(box.path(output)), false);
    };
    const outside = ": it leads outside the worker's root";
    await refuses("shared-not/a.tif", "shared/out", `shared-not/a.tif${outside}`);
    await refuses("shared/away/a.tif", "shared/out", `away/a.tif${outside}`);
    await refuses("shared/a.ome.zarr", "shared/out", `${chunk}${outside}`);
    await refuses("shared/a.tif", "shared/away/out", `plan.json${outside}`);
    await refuses("shared/large.tif", "shared/out", "Give the worker more memory");
    await run("shared/near.tif", "shared/out").exitsWith(0, /2 objects/);
  });

  test("has its workers refuse what is no valid job, and do a valid one once", NEEDS_REDIS, async (t) => {
    const { Queue, QueueEvents } = await import("bullmq");
    let [queue, events] = [];
    t.after(() => Promise.all([queue?.close(), events?.close()]));
    const box = await cluster(t);
    await box.save("shared/a.tif", twoSpots());
    mkdirSync(box.path("elsewhere"));
    // A run that is stopped in its last step leaves a folder with all kinds of steps.
    const first = await box.startWorker("", { fault: "holdZarr" });
    const run = box.start(`spots shared/a.tif ${SPOTS} -o shared/out --format zarr --queue`);
    const [, zarr] = await first.says(/holding .*\/(zarr-\w+)\//);
    await Promise.all([run.kill(), first.kill()]);
    const step = box.list(RUN).find((name) => /^objects-\w+$/.test(name));

    // In another database, away from the job that was left.
    const options = { connection: { host: HOST, port: box.port, password: PASSWORD, db: 1 }, prefix: QUEUE.prefix };
    [queue, events] = [new Queue(QUEUE.name, options), new QueueEvents(QUEUE.name, { ...options, lastEventId: "0" })];
    await box.startWorker(`--queue ${addressOf(box.port)}/1`);
    const valid = { version: VERSION, folder: box.path(RUN), step, block: 0 };
    const submit = async (data) => (await queue.add("block", data)).waitUntilFinished(events);
    const refuses = (changes, pattern) => assert.rejects(submit({ ...valid, ...changes }), pattern);
    await assert.rejects(submit("text"), /cannot use the job/);
    await refuses({ script: "1 + 1" }, /because of its script/);
    await refuses({ block: -1 }, /because of its block/);
    await refuses({ block: 1 }, /has no block 1/);
    await refuses({ step: `../${step}` }, /because of its step/);
    await refuses({ step: "objects-0123456789abcdef" }, /no such file/);
    await refuses({ folder: RUN }, /because of its folder/);
    await refuses({ folder: `${box.path("shared")}/../elsewhere` }, /because of its folder/);
    await refuses({ folder: box.path("elsewhere") }, /outside the worker's root/);
    await refuses({ version: "0.0.0" }, /but the run has 0\.0\.0/);

    let copies = 0;
    /** `damage` is given a function from names in a copy of the run's folder to their paths. */
    const refusesAfter = (damage, changes, pattern) => {
      const folder = box.path(`shared/copy-${copies++}`);
      cpSync(valid.folder, folder, { recursive: true });
      damage((name) => `${folder}/${name}`);
      return refuses({ ...changes, folder }, pattern);
    };
    const rewrite = (name, changes) => (at) =>
      writeFileSync(at(name), JSON.stringify({ ...box.json(`${RUN}/${name}`), ...changes }));
    const linkAway = (name, target) => (at) => {
      rmSync(at(name), { recursive: true });
      symlinkSync(box.path(target), at(name));
    };
    await refusesAfter(rewrite(`${step}/step.json`, { kind: "other" }), {}, /because of its kind/);
    await refusesAfter(rewrite(`${step}/step.json`, { keepsRuns: false }), {}, /not the step that/);
    await refusesAfter(rewrite("plan.json", { shape: [16, 24, 41] }), {}, /was planned for/);
    await refusesAfter(linkAway(step, "elsewhere"), {}, /outside the worker's root/);
    for (const target of ["elsewhere", "elsewhere/not-yet"])
      await refusesAfter(linkAway("labels.ome.zarr/0", target), { step: zarr }, /outside the worker's root/);
    assert.deepEqual(box.list("elsewhere"), []);

    const record = box.path(`${RUN}/${step}/0.bin`);
    const earlier = readFileSync(record);
    writeFileSync(record, earlier.subarray(0, 20));
    await Promise.all([submit(valid), submit(valid)]);
    assert.deepEqual(readFileSync(record), earlier);
  });

  test("names a password that is wrong or missing, and never shows it", NEEDS_REDIS, async (t) => {
    const box = await cluster(t);
    await box.save("shared/a.tif", twoSpots());
    const options = { env: { DEBUG: "*" } };
    const wrong = `--queue ${addressOf(box.port, `${PASSWORD}?`)} --verbose`;
    for (const command of ["worker --root shared", "spots shared/a.tif -o shared/out"])
      await box.start(`${command} ${wrong}`, options).exitsWith(1, /refuses the user or the password/);
    await box.start(`worker --root shared --queue redis://${HOST}:${box.port}`).exitsWith(1, /asks for a password/);
  });
});

test("a Redis that cannot be reached, or a missing package, is named", NEEDS_PACKAGES, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots());
  const port = await freePort();
  const env = { VOXKILN_QUEUE: addressOf(port) };
  const refused = new RegExp(`^voxkiln: Redis at ${HOST}:${port} cannot be reached: the connection is refused\\.$`);
  box.fails("spots a.tif -o out --queue", 1, refused, { env });
  box.fails("worker --root .", 1, refused, { env });
  const missing = /needs the packages bullmq and ioredis.*npm install/;
  box.fails("particles a.tif -o out --queue", 1, missing, { env, fault: "noIoredis" });
  box.fails("worker --root .", 1, missing, { env, fault: "noBullMq" });
  box.fails("worker --root nowhere", 1, /nowhere: there is no such folder/, { env });
  // Neither the variable nor the packages matter without the flag.
  box.succeeds(`spots a.tif ${SPOTS} -o out --memory 800K`, { env, fault: "noBullMq" });
  assert.ok(box.json("out/run.json").blocks.count >= 1);
});

test("there is no default address, and one that is mistyped or misplaced is not repeated", async (t) => {
  const box = sandbox(t);
  const place = `${HOST}:${await freePort()}`;
  const address = `redis://:hush-hush@${place}`;
  for (const [command, pattern] of [
    ["worker --root .", /has no address/],
    ["spots a.tif -o out --queue", /has no address/],
    ["spots a.tif -o out --queue-timeout 5", /needs --queue/],
    [`worker --queue ${address}`, /--root/],
    ["worker --root . --queue redis://", /no valid host/],
    [`worker --root . --queue hush-hush@${place}`, /does not start with redis/],
    [`worker --root . --queue redis://:hush-hush/1@${place} --verbose`, /write \/ \? # % as/],
    [`worker --root . --qeue=${address}`, /unknown option/],
    [`worker --root ${address}`, /belongs after --queue/],
    [`spots a.tif ${address} -o out`, /belongs after --queue/],
  ]) {
    const { status, stdout, stderr } = box.run(command, { env: { VOXKILN_QUEUE: "" } });
    assert.deepEqual([status, stdout, box.list()], [2, "", []], stderr);
    assert.match(stderr, pattern);
    assert.doesNotMatch(stderr, SECRET);
  }
});
