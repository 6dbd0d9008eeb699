import assert from "node:assert/strict";
import { test } from "node:test";
import { reasonToSkip } from "../support/devices.js";
import { mapped } from "../support/host-arrays.js";
import { NO_SAMPLE_DATA, sampleVolume } from "../support/sample-data.js";
import { sandbox, twoSpots } from "./support.js";

test("a float64 file is refused on --device webgpu", { skip: reasonToSkip("webgpu") }, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", mapped(twoSpots(), "float64"));
  box.fails("spots a.tif -o out --device webgpu", 1, /a\.tif.*webgpu:0 lacks float64.*"cpu"/);
});

test("a float64 file runs on the best device that can take it", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", mapped(twoSpots(), "float64"));
  box.succeeds("spots a.tif -o out", { env: { VOXKILN_DEVICE: "" } });
  assert.equal(box.rows("out/objects.csv").length, 2);
  assert.match(box.json("out/run.json").device.id, /^(cpu|cuda)/);
});

const embryo = sampleVolume("embryo-16-nuclei.tif");

for (const kind of ["cuda", "webgpu"]) {
  const skip = reasonToSkip(kind) ?? (!embryo && NO_SAMPLE_DATA);
  test(`the embryo has the same 16 objects on ${kind} as on the CPU`, { skip }, (t) => {
    const box = sandbox(t);
    for (const device of ["cpu", kind]) {
      box.succeeds(["spots", embryo, "--sigma", "2", "--min-distance", "3", "-o", device, "--device", device]);
    }
    assert.match(box.json(`${kind}/run.json`).device.id, new RegExp(`^${kind}`));
    assert.equal(box.rows(`${kind}/objects.csv`).length, 16);
    assert.equal(box.text(`${kind}/objects.csv`), box.text("cpu/objects.csv"));
  });
}
