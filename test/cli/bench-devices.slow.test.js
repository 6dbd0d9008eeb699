import assert from "node:assert/strict";
import { test } from "node:test";
import { listDevices } from "voxkiln";
import { isSoftwareAdapter, reasonToSkip } from "../support/devices.js";
import { sandbox } from "./support.js";

const statusesIn = ({ rows }) => rows.map(({ device, status }) => [device.id, status]);

test("bench has a row for every device, and leaves software adapters out", async (t) => {
  const gpus = (await listDevices()).filter(({ kind }) => kind !== "cpu");
  const { tasks } = JSON.parse(sandbox(t).succeeds("bench --size 48 --json"));
  const expected = [["cpu", "ok"], ...gpus.map((info) => [info.id, isSoftwareAdapter(info) ? "skipped" : "ok"])];
  assert.deepEqual(tasks.map(statusesIn), [expected, expected]);
});

const SPOIL_BLURS = `
  import { NDArray } from "${import.meta.resolve("voxkiln")}";
  const { read } = NDArray.prototype;
  NDArray.prototype.read = async function () {
    const data = await read.call(this);
    return this.device.kind !== "cpu" && this.dtype === "float32" && this.ndim === 3 ? data.fill(-1, 0, 1) : data;
  };`;

for (const kind of ["cuda", "webgpu"]) {
  test(`bench fails if ${kind} blurs wrongly, and still times its job`, { skip: reasonToSkip(kind) }, (t) => {
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(SPOIL_BLURS)}` };
    const { status, stdout, stderr } = sandbox(t).run(`bench --size 12,32,32 --device ${kind} --json`, { env });
    const [blur, job] = JSON.parse(stdout).tasks.map(({ rows }) => rows[1].status);
    assert.deepEqual([status, blur, job], [1, "wrong", "ok"]);
    assert.match(stderr, new RegExp(`${kind}:0 did not give the CPU's results`));
  });
}
