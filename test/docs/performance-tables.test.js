import assert from "node:assert/strict";
import { test } from "node:test";
import { fillSections } from "../../bench/publish/tables.js";

const PAGE = `<!-- machine of cpu -->

- Device: cpu, Old
- Host: Old, 2 cores

<!-- end -->

<!-- table of cpu: points -->

| Work    | voxkiln |
| ------- | ------: |
| normals |      11 |
| voxels  |      12 |

<!-- end -->

<!-- table of cpu: fft -->

| Work       | voxkiln |
| ---------- | ------: |
| rfftn 128³ |      13 |

<!-- end -->
`;
const POINTS = ["points, normals", "points, voxels"];

function fill(processor, names, page = PAGE) {
  const ceilings = { bytes: 1e6, multiplyAdds: 1e6 };
  const machine = { device: `cpu, ${processor}`, host: `${processor}, 2 cores`, versions: {}, ceilings };
  const rows = new Map(names.map((name) => [name, { name, timing: { median: 7 } }]));
  return fillSections(page, { cpu: { machine, rows } });
}

test("a run of one whole table leaves the others", () => {
  const page = fill("Old", POINTS);
  assert.match(page, /\| normals \| 7 \|\n\| voxels \| 7 \|/);
  assert.match(page, /\| rfftn 128³ \| +13 \|/);
});

test("a run of part of a table is refused, with the rows that it lacks", () => {
  assert.throws(() => fill("Old", ["points, voxels"]), /lacks normals\./);
});

test("a table that asks for rows that the run does not have is refused", () => {
  const page = PAGE.replace("cpu: points", "cpu: points; meshes");
  assert.throws(() => fill("Old", POINTS, page), /no row that starts with "meshes"/);
});

test("a run on other hardware must fill every table", () => {
  assert.throws(() => fill("New", POINTS), /other hardware/);
  assert.match(fill("New", [...POINTS, "fft, rfftn 128^3"]), /Device: cpu, New[\s\S]*\| rfftn 128³ \| 7 \|/);
});
