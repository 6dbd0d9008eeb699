import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { writePoints } from "voxkiln/io";
import { cluster, NEEDS_REDIS } from "../cli/cluster.js";
import { MAIN, RESULT_FILES, sandbox, twoSpots, UNIX_ONLY } from "../cli/support.js";
import { uniformNoise } from "../support/generators.js";

/** The limit only ends a test whose command does not stop. */
const OPTIONS = { ...UNIX_ONLY, timeout: 300_000 };
const SPOTS = "spots a.tif --sigma 1 --threshold 300";
const DENOISE = "denoise a.ply --radius 0.2 -o new/out/b.ply --preview new/out/b.png";

async function withInputs(t, shape) {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots(shape));
  await writePoints(box.path("a.ply"), { positions: uniformNoise([500, 3], { seed: 1 }).data });
  return box;
}

/** Presses Ctrl-C once the command has reached one of the stalls in stalls.js, and requires that it dies of that. */
async function interrupt(t, box, command, stall) {
  const words = ["--import", new URL(`stalls.js?${stall}`, import.meta.url).href, MAIN, ...command.split(" ")];
  const child = spawn(process.execPath, words, { cwd: box.path("."), env: { ...process.env, VOXKILN_DEVICE: "cpu" } });
  t.after(() => child.kill("SIGKILL"));
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (text) => {
      printed[stream] += text;
      if (!child.killed && printed.stderr.includes("stalled")) child.kill("SIGINT");
    });
  }
  const [, signal] = await once(child, "close");
  assert.deepEqual([signal, printed.stdout], ["SIGINT", ""], printed.stderr);
}

for (const [command, stalls] of [
  [`${SPOTS} -o new/out`, ["inKernel", "inWriting"]],
  ["particles a.tif -o new/out", ["inKernel", "inWriting"]],
  [DENOISE, ["inKernel", "inWriting", "inWritingPicture"]],
  ["convert a.tif new/b.ome.zarr", ["inWriting"]],
  ["convert a.tif new/b.nii.gz", ["inWriting"]],
  ["convert a.ply new/b.las", ["beforeWriting", "inWriting"]],
  ["view a.tif --no-open -o new/a.html", ["beforeWriting", "inWriting"]],
  ["demo -o new/out", ["inKernel", "inWritingPicture"]],
]) {
  for (const stall of stalls) {
    test(`Ctrl-C ends \`${command}\` and leaves nothing: ${stall}`, OPTIONS, async (t) => {
      const box = await withInputs(t);
      await interrupt(t, box, command, stall);
      assert.deepEqual(box.list(), ["a.ply", "a.tif"]);
    });
  }
}

for (const [command, files] of [
  [`${SPOTS} -o new/out`, RESULT_FILES],
  [DENOISE, ["b.ply", "b.png"]],
]) {
  test(`Ctrl-C ends \`${command}\` only once all of its files are in place, if the first is`, OPTIONS, async (t) => {
    const box = await withInputs(t);
    await interrupt(t, box, command, "inPublishing");
    assert.deepEqual(box.list("new/out"), files);
  });
}

const IN_BLOCKS = [32, 80, 96];
const outsideTheRun = (box, folder) => box.list(folder).filter((name) => !name.startsWith("unfinished.voxkiln"));

for (const stall of ["inLaterBlock", "inWriting"]) {
  test(`Ctrl-C ends a run in blocks with no result, and the run can go on: ${stall}`, OPTIONS, async (t) => {
    const box = await withInputs(t, IN_BLOCKS);
    const command = `${SPOTS} --memory 4M -o out`;
    await interrupt(t, box, command, stall);
    assert.deepEqual(outsideTheRun(box, "out"), []);

    assert.match(box.run(command).stderr, /resuming/);
    assert.deepEqual(box.list("out"), RESULT_FILES);
    assert.equal(box.json("out/run.json").count, 2);
    box.succeeds(`${SPOTS} --memory 4M -o whole`);
    assert.deepEqual(readFileSync(box.path("out/labels.tif")), readFileSync(box.path("whole/labels.tif")));
  });
}

test("Ctrl-C ends an idle worker, and a busy one after its block or at the second press", NEEDS_REDIS, async (t) => {
  const box = await cluster(t);
  const idle = await box.startWorker();
  idle.signal("SIGINT");
  await idle.exitsWith(0);

  await box.save("shared/a.tif", twoSpots(IN_BLOCKS));
  const run = box.start("spots shared/a.tif --sigma 1 --threshold 300 --memory 4M -o shared/out --queue");
  const records = () => box.list("shared/out/unfinished.voxkiln");
  const interruptInBlock = async () => {
    const worker = await box.startWorker("", { fault: "holdObjects" });
    const [, record] = await worker.says(/holding .*\/(objects-\w+\/\d+\.bin)/);
    worker.signal("SIGINT");
    await worker.says(/stopping once the blocks in hand are done/);
    return [worker, record];
  };

  const [patient, finished] = await interruptInBlock();
  patient.signal("SIGUSR2");
  await patient.exitsWith(0);
  assert.ok(records().includes(finished));

  const [hurried, unfinished] = await interruptInBlock();
  hurried.signal("SIGINT");
  await hurried.exitsWith(null);
  assert.ok(!records().includes(unfinished));

  run.signal("SIGINT");
  await run.exitsWith(null);
  assert.deepEqual(outsideTheRun(box, "shared/out"), []);
});
