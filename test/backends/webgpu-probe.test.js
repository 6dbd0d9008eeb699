import assert from "node:assert/strict";
import { test } from "node:test";
import { openDevice } from "voxkiln";
import { runAlone } from "../array/support.js";
import { sandbox } from "../cli/support.js";
import { isSoftwareAdapter } from "../support/devices.js";
import { SLOW } from "../support/tiers.js";
import { adapterInfo, NEEDS_ADAPTER } from "./webgpu-support.js";

test("an adapter states its limit, and opens by name", NEEDS_ADAPTER, async () => {
  const device = await openDevice("webgpu");
  assert.deepEqual([device.id, device.memoryBytes, device.features], ["webgpu:0", undefined, []]);
  assert.ok(device.largestArrayBytes >= 2 ** 27);
  assert.match(device.details, /^(soft|hard)ware adapter.*arrays up to \d/);
});

test("the CPU comes before a software adapter, and after a hardware one", NEEDS_ADAPTER, async () => {
  const printBest = async ({ openDevice }) => console.log((await openDevice()).kind);
  const best = await runAlone(printBest, [], { env: { CUDA_VISIBLE_DEVICES: "-1", VOXKILN_DEVICE: "" } });
  assert.equal(best, isSoftwareAdapter(adapterInfo) ? "cpu" : "webgpu");
});

test("probing prints nothing, whichever drivers there are", (t) => {
  const box = sandbox(t);
  for (const drivers of new Set([process.env.VK_ICD_FILENAMES, undefined, box.path("absent.json")])) {
    const { status, stderr } = box.run("doctor", { env: { VK_ICD_FILENAMES: drivers } });
    assert.deepEqual({ status, stderr }, { status: 0, stderr: "" }, `with VK_ICD_FILENAMES=${drivers}`);
  }
});

test("standard error works again after probing", (t) => {
  sandbox(t).fails("demo --device abacus", 1, /No device matches "abacus"/);
});

for (const ending of ["opening", "reading", "launching"]) {
  test(`a process ends by itself after ${ending}`, NEEDS_ADAPTER, async () => {
    async function work({ openDevice }, last) {
      const device = await openDevice("webgpu");
      if (last === "reading") await device.zeros([2 ** 20]).read();
      if (last === "launching") for (let launch = 0; launch < 20; launch++) device.zeros([2 ** 20]);
      console.log(device.kind);
    }
    assert.equal(await runAlone(work, [ending]), "webgpu");
  });
}

test("without the webgpu package the rest works, and doctor gives the cure", SLOW, (t) => {
  const box = sandbox(t);
  const options = { fault: "noWebGpuPackage", env: { VOXKILN_DEVICE: "" } };
  assert.match(box.succeeds("demo", options), /found 40 of 40/);
  assert.match(box.succeeds("doctor", options), /"webgpu" did not load.*npm install webgpu/s);
  box.fails("demo --device webgpu", 1, /No device matches "webgpu".*npm install webgpu/, options);
});
