import assert from "node:assert/strict";
import { test } from "node:test";
import { readPoints } from "voxkiln/io";
import { seededIntegers } from "../support.js";
import { FIXTURES, fixtureBytes, listed } from "./support.js";

const assertRefused = (source, message) => assert.rejects(readPoints(source), { name: "FileError", message });

const edited = (name, before, after) =>
  Buffer.from(fixtureBytes(name).toString("latin1").replace(before, after), "latin1");

test("names what is not a point cloud", async () => {
  await assertRefused(new Uint8Array(0), /the file is empty/);
  await assertRefused(Buffer.from("OFF\n3 1 0\n0 0 0\n"), /the OFF format is not supported/);
  await assertRefused(Buffer.from("v 1 2 3\nv 4 5 6\nf 1 2 1\n"), /the OBJ format is not supported/);
  await assertRefused(
    new Uint8Array(5000).map((_, at) => at * at),
    /this is not a PLY, PCD/,
  );
  await assertRefused(edited("grid.npy", "(2, 3, 3)", "(3, 3, 2)"), /its shape is/);
  await assertRefused(edited("map-big.ply", "double z", "double w"), /need an x, a y and a z, but have "x", "y", "w"/);
});

test("refuses a header that claims more points than there are, before allocating them", async () => {
  for (const claimed of [1000, 4e9]) {
    const message = new RegExp(`its header claims ${claimed} points|cannot be decoded`);
    for (const name of ["mesh-ascii.ply", "mesh-little.ply", "map-big.ply"])
      await assertRefused(edited(name, "vertex 5", `vertex ${claimed}`), message);
    for (const name of ["ascii.pcd", "binary.pcd", "compressed.pcd"])
      await assertRefused(edited(name, "POINTS 15", `POINTS ${claimed}`), message);
    await assertRefused(
      edited("fields.npy", /\(5,\), \} +/, ({ length }) => `(${claimed},), }`.padEnd(length)),
      message,
    );
    for (const [name, offset] of [
      ["format-3.las", 107],
      ["format-3.laz", 107],
      ["extra.las", 247],
      ["extra.laz", 247],
    ]) {
      const bytes = fixtureBytes(name);
      bytes.writeUInt32LE(claimed, offset);
      await assertRefused(bytes, message);
    }
  }
});

test("refuses LAS and LAZ that claim one point too many, and LAS that was left with a count of 0", async () => {
  for (const [name, offset] of [
    ["format-3.las", 107],
    ["format-3.laz", 107],
    ["extra.laz", 247],
  ]) {
    const bytes = fixtureBytes(name);
    bytes[offset]++;
    await assertRefused(bytes, /its header claims 6 points|cannot be decoded/);
  }
  await assertRefused(fixtureBytes("format-3.las").fill(0, 107, 111), /claims no points, but some follow/);
});

test("names the bad line of a PLY or PCD file", async () => {
  const start = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty uchar z\n";
  for (const [rest, message] of [
    ["end_header\n1 2 3\n4 five 6", /line 9 has "five" for y/],
    ["end_header\n1 2\n4 5 6", /line 8 has no value for z/],
    ["end_header\n1 2 3 4\n4 5 6", /line 8 has more values/],
    ["end_header\n1 2 3\n4 5 256", /line 9 has 256 for z, which is declared as uint8/],
    ["end_header\n1 2 3\n4 5 6\n7 8 9", /line 10 is one more than the header declares/],
    ["property real w\nend_header\n", /line 7 should be a property with a known type/],
    ["1 2 3\n4 5 6", /has no end_header line/],
    [
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n1 2 3\n4 5 6\n3 0 1 2",
      /a corner that is none of its 2 points/,
    ],
  ]) {
    await assertRefused(Buffer.from(start + rest), message);
  }
  await assertRefused(edited("ascii.pcd", "nan nan", "nan n/a"), /line 13 has "n\/a" for y/);
  await assertRefused(edited("binary.pcd", "SIZE 4 4", "SIZE 4"), /line 4 should be as long as the list of FIELDS/);
});

test("a file that is cut short is refused, or has lost nothing that matters", async () => {
  const below = seededIntegers(2);
  // Text that is cut in its last number still looks whole, and without a count it does after any row.
  for (const name of Object.keys(FIXTURES).filter((each) => !/xyz|csv/.test(each))) {
    const bytes = fixtureBytes(name);
    const whole = listed(await readPoints(bytes));
    const limit = name.includes("ascii") ? bytes.lastIndexOf(" ") : bytes.length;
    for (const length of [limit - 1, ...Array.from({ length: 30 }, () => below(limit))]) {
      const outcome = await readPoints(bytes.subarray(0, length)).catch((error) => error);
      if (outcome instanceof Error) assert.equal(outcome.name, "FileError", outcome.stack);
      else assert.deepEqual(listed(outcome), whole, `${name} cut to ${length}`);
    }
  }
});

test("a mutated file gives a consistent cloud or a FileError", async () => {
  const below = seededIntegers(3);
  const rounds = Number(process.env.VOXKILN_MUTATIONS ?? 60);
  for (const name of Object.keys(FIXTURES)) {
    for (let round = 0; round < rounds; round++) {
      const bytes = fixtureBytes(name);
      for (let changes = 1 + below(3); changes > 0; changes--) {
        bytes[below(round % 2 ? bytes.length : Math.min(bytes.length, 400))] = [0, 255, 48 + below(10), below(256)][
          below(4)
        ];
      }
      const outcome = await readPoints(bytes).catch((error) => error);
      if (outcome instanceof Error) {
        assert.equal(outcome.name, "FileError", `${name}, round ${round}: ${outcome.stack}`);
        continue;
      }
      const { positions, count, attributes, faces } = outcome;
      assert.equal(positions.length, 3 * count);
      for (const { length } of Object.values(attributes))
        assert.ok(count === 0 ? length === 0 : length > 0 && length % count === 0);
      assert.ok(!faces?.indices.some((index) => index < 0 || index >= count));
    }
  }
});
