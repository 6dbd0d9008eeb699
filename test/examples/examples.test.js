import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { findRuns } from "../../examples/mask-runs.js";
import { smoothPoints } from "../../examples/point-covariance.js";
import { assertArraysClose } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise } from "../support/generators.js";
import { download, mapped, rowsOf } from "../support/host-arrays.js";

function runsOf({ data, shape: [depth, height, width] }) {
  const rows = rowsOf({ data, shape: [depth * height, width] });
  return rows.flatMap((row, place) =>
    [...row.join("").matchAll(/1+/g)].map(({ index, 0: run }) => [
      Math.floor(place / height),
      place % height,
      index,
      index + run.length - 1,
    ]),
  );
}

function outputOf(example) {
  const path = fileURLToPath(new URL(`../../examples/${example}`, import.meta.url));
  return execFileSync(process.execPath, [path], { encoding: "utf8", env: { ...process.env, VOXKILN_DEVICE: "cpu" } });
}

onEveryDevice("examples", (test) => {
  test("finds the ends of every run, starting from a list that is too short", { once: true }, async (device) => {
    const mask = mapped(uniformNoise([9, 20, 57], { seed: 1 }), "bool", (value) => value > 0.4);
    const expected = runsOf(mask);
    assert.ok(expected.length > 1024);
    const found = await (await findRuns(device.array(mask))).toList();
    assert.deepEqual(
      found.sort((a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2]),
      expected,
    );
  });

  test("solves each point's covariance as NumPy does", { once: true }, async (device) => {
    const [{ points, neighbours, epsilon, moved }] = loadCases("point_covariance", "array");
    assertArraysClose(
      await download(smoothPoints(device.array(points), device.array(neighbours), epsilon)),
      moved,
      2e-7,
    );
  });
});

test("the examples run as programs", () => {
  assert.match(outputOf("mask-runs.js"), /^NDArray uint16 \[\d{4}, 4\] on cpu\n\[\[/);
  const [before, after] = outputOf("point-covariance.js")
    .match(/\d\.\d+/g)
    .map(Number);
  assert.ok(after < before / 2, `${before} became ${after}`);
});
