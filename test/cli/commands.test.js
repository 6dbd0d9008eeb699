import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { listDevices } from "voxkiln";
import { runTestKernel } from "../../dist/cli/diagnosis.js";
import { onEveryDevice } from "../support/devices.js";
import { SLOW } from "../support/tiers.js";
import { MAIN, RESULT_FILES, sandbox, twoSpots } from "./support.js";

test("each command has help with an example, and there is a version", (t) => {
  const box = sandbox(t);
  const overview = box.succeeds("--help");
  for (const command of ["spots", "info", "convert", "demo", "doctor", "worker"]) {
    assert.match(box.succeeds(`${command} --help`), new RegExp(`Examples:\n  voxkiln ${command}`));
    assert.match(overview, new RegExp(`\n  ${command} `));
  }
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url)));
  assert.equal(box.succeeds("--version"), `${version}\n`);
  assert.equal(box.run([]).status, 2);
  assert.match(readFileSync(MAIN, "utf8"), /^#!\/usr\/bin\/env node/);
});

test("a closed standard output does not stop the work", SLOW, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots());
  const words = [MAIN, "spots", "a.tif", "a.tif", "-o", "out", "--device", "cpu"];
  const child = spawn(process.execPath, words, { cwd: box.path("."), stdio: ["ignore", "pipe", "ignore"] });
  child.stdout.destroy();
  assert.deepEqual(await once(child, "exit"), [0, null]);
  assert.deepEqual(box.list("out/a-2"), RESULT_FILES);
});

test("npm start runs the demo, which writes nothing", (t) => {
  const box = sandbox(t);
  const script = fileURLToPath(new URL("../../scripts/start.js", import.meta.url));
  const stdout = box.succeeds([], { script, env: { INIT_CWD: box.path(".") } });
  assert.match(stdout, /found 40 of 40 nuclei and 0 false objects on cpu .* in [\d.]+ m?s/);
  assert.deepEqual(box.list(), []);
});

test("demo -o writes its data, and the results that spots and denoise give for it", SLOW, (t) => {
  const box = sandbox(t);
  const { expected, found, spurious, isCorrect, device, cloud } = JSON.parse(box.succeeds("demo -o out --json"));
  assert.deepEqual([expected, found, spurious, isCorrect, device.id], [40, 40, 0, true, "cpu"]);
  assert.deepEqual(box.list("out"), ["cloud.ply", "denoised.ply", "denoised.png", ...RESULT_FILES, "stack.tif"]);
  assert.ok(cloud.isCorrect && cloud.errorAfter < cloud.errorBefore / 2);
  box.succeeds("denoise out/cloud.ply -o again.ply");
  assert.equal(box.text("again.ply"), box.text("out/denoised.ply"));
  box.succeeds("spots out/stack.tif -o again");
  assert.equal(box.text("again/objects.csv"), box.text("out/objects.csv"));
  box.fails("demo -o out", 1, /already exists.*--force/);
  box.succeeds("demo -o out --force");
});

test("demo fails on a wrong result", SLOW, (t) => {
  const { status, stdout, stderr } = sandbox(t).run("demo", { fault: "blankUploads" });
  assert.equal(status, 1);
  assert.match(stdout, /found 0 of 40/);
  assert.match(stderr, /the result on cpu is wrong/);
});

test("doctor accounts for every kind of device", async (t) => {
  const box = sandbox(t);
  const options = { env: { VOXKILN_DEVICE: "" } };
  const present = await listDevices();
  const { versions, devices, missing, vendorLibraries, defaultDevice } = JSON.parse(
    box.succeeds("doctor --json", options),
  );
  assert.equal(versions.node, process.versions.node);
  assert.deepEqual(
    devices,
    present.map((info) => JSON.parse(JSON.stringify({ ...info, works: true, problem: null }))),
  );
  assert.equal(defaultDevice, present[0].id);
  assert.ok([...devices, ...missing].some(({ kind }) => kind === "cuda"));
  assert.equal(vendorLibraries?.device, present.find(({ kind }) => kind === "cuda")?.id);

  const text = box.succeeds("doctor", options);
  assert.match(text, /cuBLAS.*cuSOLVER.*cuFFT/s);
  const parts = [
    ...devices.flatMap(({ id, details }) => [`${id}: works`, details]),
    ...missing.flatMap(({ cause, cure }) => [cause, cure]),
  ];
  for (const part of [...parts, `Default device: ${defaultDevice}`]) assert.ok(text.includes(part), part);
});

test("doctor explains a default that matches no device", (t) => {
  const text = sandbox(t).succeeds("doctor", { env: { VOXKILN_DEVICE: "abacus" } });
  assert.match(text, /Default device: none\. No device matches "abacus" \(from VOXKILN_DEVICE\)/);
});

test("doctor fails when a device computes wrongly", (t) => {
  const { status, stdout } = sandbox(t).run("doctor", { fault: "wrongReads" });
  assert.equal(status, 1);
  assert.match(stdout, /cpu: FAILS.*1 of its \d+ results are wrong/s);
});

onEveryDevice("the doctor's kernel", (test) => {
  test("passes", (device) => assert.doesNotReject(runTestKernel(device)));
});
