import assert from "node:assert/strict";
import { test } from "node:test";
import { readImage } from "voxkiln/io";
import { assertRefused, folderWith } from "./folders.js";
import { entryOffset, fixtureBytes } from "./support.js";

/** A TIFF of 4 by 6 pixels, whose first has this value. */
function slice(value, fixture = "plain-72-dpi.tif") {
  const bytes = fixtureBytes(fixture);
  bytes[bytes.readUInt32LE(entryOffset(bytes, 273) + 8)] = value;
  return bytes;
}

/** Slices that are marked with their places in `names`. */
const slices = (names) => Object.fromEntries(names.map((name, place) => [name, slice(place)]));

async function assertOrder(t, names, expected, others = {}) {
  const { data, shape, axes, notes = [] } = await readImage(folderWith(t, { ...slices(names), ...others }));
  assert.deepEqual([axes, shape], [`${expected.axes ?? "Z"}YX`, [...(expected.shape ?? [names.length]), 4, 6]]);
  assert.deepEqual([...data.filter((_, place) => place % 24 === 0)], [...names.keys()]);
  assert.match(notes.join("\n"), expected.note ?? /^$/);
}

test("stacks in natural order, whatever the padding, case or extension", async (t) => {
  await assertOrder(t, ["Schnitt 8.tif", "schnitt 09.TIF", "Schnitt 10.tiff", "Schnitt 11.dat", "Schnitt 12"], {});
  await assertOrder(t, ["s2_0_ch1.tif", "s2_5_ch1.tif", "s2_10_ch1.tif"], {});
  await assertOrder(t, ["9_20260101120000000001.tif", "10_20260101110000000002.tif"], {});
  await assertOrder(t, ["scan.9", "scan.10"], {});
});

test("passes over hidden files, folders and what is no image", async (t) => {
  const others = { "._z1.tif": "x", ".z3.tif": slice(9), "z1.xml": "<a/>", "Thumbs.db": "", "z4/z5.tif": slice(9) };
  await assertOrder(t, ["z1.tif", "z2.tif"], {}, others);
});

test("tells of gaps and of images that it leaves out", async (t) => {
  await assertOrder(t, ["1.tif", "2.tif", "10.tif"], { note: /jumps from 2 to 10/ });
  const others = { "a preview.tif": fixtureBytes("jpeg.tif"), "z2 (1).tif": slice(9) };
  await assertOrder(t, ["z1.tif", "z2.tif"], { note: /not read: a preview.tif, z2 \(1\).tif/ }, others);
});

test("channels and time points in the names become axes", async (t) => {
  const grid = (name) => [1, 2, 3].flatMap((outer) => [1, 2].map((inner) => name(outer, inner)));
  await assertOrder(
    t,
    grid((z, c) => `z00${z}_c${c}.tif`),
    { axes: "ZC", shape: [3, 2] },
  );
  await assertOrder(
    t,
    grid((z, c) => `C${c}-stack000${z}.tif`),
    { axes: "ZC", shape: [3, 2] },
  );
  await assertOrder(
    t,
    grid((time, z) => `a_z${z}t${time}.tif`),
    { axes: "TZ", shape: [3, 2] },
  );
  await assertOrder(t, ["cell_t1.tif", "cell_t2.tif"], { axes: "T" });
  const stack = fixtureBytes("plain.tif");
  assert.deepEqual((await readImage(folderWith(t, { "t1.tif": stack, "t2.tif": stack }))).shape, [2, 5, 4, 6]);
});

test("refuses names that leave the order open", async (t) => {
  await assertRefused(t, slices(["1_1.tif", "1_2.tif", "2_1.tif", "2_2.tif"]), /several numbers change/);
  await assertRefused(t, slices(["z1_c1.tif", "z1_c2.tif", "z2_c1.tif"]), /slice with z 2, c 2 is missing/);
  await assertRefused(t, slices(["z1_c1.tif", "z2_c1.tif", "z3_c2.tif"]), /is missing/);
  await assertRefused(t, slices(["z1.tif", "z01.tif", "z2.tif"]), /z0?1.tif and z0?1.tif have the same number/);
  await assertRefused(t, slices(["dapi1.tif", "dapi2.tif", "gfp1.tif", "gfp2.tif"]), /2 series .*dapi1.tif, gfp1.tif/);
  await assertRefused(t, { "notes.txt": "" }, /holds no TIFF/);
  await assertRefused(t, { "1.png": Buffer.from("\x89PNG", "latin1") }, /folder of PNG files/);
});

test("names the slice that differs or is damaged", async (t) => {
  const sound = slices(["1.tif", "3.tif"]);
  for (const [content, message] of [
    [fixtureBytes("packed-12.tif"), /1.tif is YX \[4, 6\] uint8, but 2.tif is YX \[5, 7\] uint16/],
    [fixtureBytes("plain.tif"), /2.tif: this is no single slice/],
    [slice(0).subarray(0, -1), /2.tif: the file is truncated/],
    ["", /2.tif: the file is empty/],
  ]) {
    await assertRefused(t, { ...sound, "2.tif": content }, message);
  }
  await assertRefused(t, { ...slices(["1.dat", "3.dat"]), "2.dat": "zeros" }, /2.dat: this is not a TIFF/);
});

test("keeps a stated distance between slices, and makes none up", async (t) => {
  const twice = (bytes) => readImage(folderWith(t, { "1.tif": bytes, "2.tif": bytes }));
  const stated = await twice(fixtureBytes("imagej-slice.tif"));
  assert.deepEqual([stated.spacing, stated.unit], [[3, 0.25, 0.5], "um"]);
  const unstated = await twice(fixtureBytes("imagej-slice-no-depth.tif"));
  assert.equal(unstated.spacing, undefined);
  assert.match(unstated.notes[0], /0.25 by 0.5 um, but it states no distance/);
});
