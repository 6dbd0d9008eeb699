import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readImage } from "voxkiln/io";
import { SAMPLE_DATA as folder } from "../support/sample-data.js";
import { assertSpacing, checksum } from "./support.js";

const listing = join(folder, "expected.json");
const REFUSED = { JPEG: /JPEG compression is not supported/ };

async function assertReads(path, expected) {
  const refusal = REFUSED[expected.encoding.compression];
  if (refusal) return assert.rejects(readImage(path), { name: "FileError", message: refusal });
  const { data, shape, dtype, axes, spacing, unit } = await readImage(path);
  assert.deepEqual(shape, expected.shape);
  if (expected.axes) assert.equal(axes, expected.axes.replace(/[QI]/, "Z"));
  assert.equal(unit, expected.unit ?? undefined);
  assertSpacing(spacing, expected.spacing ? Object.values(expected.spacing) : undefined);
  if (expected.dtype === "float16") {
    // The checksum is that of the half floats, which are widened. Their sum is exact in float64.
    assert.deepEqual([dtype, data.reduce((sum, value) => sum + value, 0)], ["float32", expected.sum]);
  } else {
    assert.deepEqual([dtype, checksum(data)], [expected.dtype, expected.sha256]);
  }
}

test("reads the sample data", { skip: !existsSync(listing) && `there is no ${listing}` }, async (t) => {
  const entries = Object.entries(JSON.parse(readFileSync(listing, "utf8")));
  const images = entries.filter(([, { shape }]) => shape);
  assert.ok(images.length > 0);
  for (const [name, expected] of images) await t.test(name, () => assertReads(join(folder, name), expected));
});
