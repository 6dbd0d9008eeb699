// Not minified: a function here runs from its text in another process, which lacks the helpers of a minifier.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DeviceError, kernel, listDevices, openDevice } from "voxkiln";
import { surveyDevices } from "../../dist/array/open.js";
import { assertRefuses } from "../support/bad-input.js";
import { isSoftwareAdapter } from "../support/devices.js";
import { runAlone } from "./support.js";

const { devices, missing } = await surveyDevices();
const idOf = async (...args) => (await openDevice(...args)).id;
const noDevice = (pattern) => (error) => error instanceof DeviceError && pattern.test(error.message);

test("the list of devices starts with the best, and has only software adapters after the CPU", async () => {
  assert.deepEqual(await listDevices(), devices);
  assert.deepEqual(devices.slice(devices.findIndex(({ id }) => id === "cpu") + 1), devices.filter(isSoftwareAdapter));
  assert.equal(await idOf("auto"), devices[0].id);
});

for (const info of devices) {
  test(`${info.id} opens by id, kind and part of its name`, async () => {
    const device = await openDevice(info.id, { needs: info.features });
    for (const [key, value] of Object.entries(info)) assert.deepEqual(device[key], value);
    assert.equal((await openDevice(` ${info.kind.toUpperCase()} `)).kind, info.kind);
    // CUDA and WebGPU may both offer a card, under names that differ in case.
    assert.equal((await openDevice(info.name.slice(1).toUpperCase())).name.toLowerCase(), info.name.toLowerCase());
  });
}

test("a list of requests is tried in order", async () => {
  assert.equal(await idOf(["no such card", "cuda:99", "cpu", "auto"]), "cpu");
});

test("a device that was asked for is not swapped for another", async () => {
  await assert.rejects(openDevice("no such card"), noDevice(/"no such card".*Available: .*"cpu"/));
  await assert.rejects(openDevice(["cuda:99", "cpu:1"]), noDevice(/"cuda:99" or "cpu:1"/));
  for (const { kind, cause, cure } of missing) {
    await assert.rejects(openDevice(kind), ({ message }) => message.includes(`${cause} ${cure}`));
  }
});

test("bad requests and options are refused", async () => {
  for (const request of ["", [], 0, ["cpu", 1], { needs: [] }]) {
    await assertRefuses(() => openDevice(request), "openDevice", "`request`");
  }
  for (const options of [{ needs: ["float128"] }, { threads: 0 }, { thread: 1 }]) {
    await assertRefuses(() => openDevice("cpu", options), "openDevice", `\`${Object.keys(options)}\``);
  }
});

test("a device that is opened twice works on the arrays of both, and each is disposed of alone", async () => {
  const [first, second] = [await openDevice("cpu"), await openDevice("cpu")];
  const target = second.zeros([1]);
  kernel((_, from, to) => (to[0] = from[0])).launch([1], first.array([4]), target);
  first.dispose();
  assert.equal(await target.item(), 4);
});

test("VOXKILN_DEVICE sets the default, and only that", async () => {
  async function openBoth({ openDevice }) {
    const outcome = (request) => openDevice(request).catch(({ message }) => ({ id: message }));
    console.log((await outcome()).id, (await outcome("cpu")).id);
  }
  const withVariable = (value) => runAlone(openBoth, [], { env: { VOXKILN_DEVICE: value } });
  assert.equal(await withVariable("cpu"), "cpu cpu");
  assert.equal(await withVariable(""), `${devices[0].id} cpu`);
  assert.match(await withVariable("abacus"), /"abacus" \(from VOXKILN_DEVICE\).* cpu$/s);
});
