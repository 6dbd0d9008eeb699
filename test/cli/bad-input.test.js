import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { listDevices } from "voxkiln";
import { filled } from "../support/host-arrays.js";
import { sandbox, twoSpots } from "./support.js";

const BAD_USAGE = [
  ...["-1", "", "wide", "0x2", "1,,2", "1,1,1,1", "1e999"].map((value) => [["--sigma", value], /--sigma.*0 or more/]),
  [["--sigma", "1,2"], /--sigma has 2 numbers, but good\.tif is 3D.*z,y,x/],
  [["--sigma", "1e12"], /--sigma must be at most/],
  [["--min-distance", "-3"], /--min-distance.*0 or more/],
  [["--diameter", "0"], /--diameter.*above 0/],
  [["--spacing", "1,1"], /--spacing has 2 numbers/],
  [["--unit", "mm"], /--unit needs --spacing/],
  [["--split", "shape", "--min-distance", "2"], /--min-distance is for --split intensity/],
  [["--threshold", "NaN"], /--threshold.*a number, otsu or auto/],
  [["--channel", "0.5"], /--channel.*counted from 0/],
  [["--device", ""], /--device.*not be empty/],
  [["--device", "cpu,"], /--device.*a name on each side of a comma/],
  [["-o", ""], /--output.*not be empty/],
  [[""], /name of an image must not be empty/],
  [["--unheard-of"], /unknown option/],
];

test("bad usage exits with 2", async (t) => {
  const box = sandbox(t);
  await box.save("good.tif", twoSpots());
  for (const [words, pattern] of BAD_USAGE) {
    await t.test(JSON.stringify(words), () => box.fails(["spots", "good.tif", "-o", "new/out", ...words], 2, pattern));
  }
  box.fails("spots good.tif", 2, /--output.*not specified/);
  box.fails("spots -o out", 2, /missing required argument/);
  box.fails("unheard-of", 2, /unknown command/);
});

test("bad data exits with 1", async (t) => {
  const box = sandbox(t);
  const blank = (shape, axes) => ({ ...filled(shape, "uint8", 0), axes });
  await box.save("good.tif", twoSpots());
  writeFileSync(box.path("empty.tif"), "");
  writeFileSync(box.path("text.tif"), "not an image");
  writeFileSync(box.path("truncated.tif"), readFileSync(box.path("good.tif")).subarray(0, 9000));
  await box.save("line.npy", blank([9]));
  await box.save("four.npy", blank([2, 3, 4, 5]));
  await box.save("nothing.npy", blank([0, 4]));
  await box.save("channels.tif", blank([4, 2, 4, 5], "ZCYX"));
  await box.save("rgb.tif", blank([4, 5, 3], "YXS"));

  for (const [words, pattern] of [
    ["missing.tif", /^voxkiln: missing\.tif: there is no such file/],
    ["empty.tif", /empty\.tif: the file is empty/],
    ["text.tif", /text\.tif: this is not a TIFF/],
    ["truncated.tif", /truncated\.tif: the file is truncated/],
    [".", /not numbered slices/],
    ["line.npy", /line\.npy: a 2D .* or 3D .* this is 1D/],
    ["four.npy", /this is 4D, of shape \[2, 3, 4, 5\]/],
    ["nothing.npy", /at least one voxel/],
    ["channels.tif", /2 channels: 0, 1\. Choose one with --channel/],
    ["channels.tif --channel 2", /no --channel 2, as channels count from 0/],
    ["good.tif --channel 1", /It has 1 channel: 0\./],
    ["rgb.tif", /0 \(red\), 1 \(green\), 2 \(blue\)/],
    ["good.tif --device abacus", /No device matches "abacus".*Available: .*"cpu"/],
  ]) {
    await t.test(words, () => box.fails(`spots ${words} -o new/out`, 1, pattern));
  }
  box.fails("spots good.tif -o out", 1, /good\.tif: cpu ran out of memory.*--device/, { fault: "noMemory" });
});

const hasGpu = (await listDevices()).some(({ kind }) => kind === "cuda");
test("--device cuda without a GPU gives the cause", { skip: hasGpu && "there is a GPU" }, async (t) => {
  const box = sandbox(t);
  await box.save("good.tif", twoSpots());
  box.fails("spots good.tif -o out --device cuda", 1, /No device matches "cuda".*(driver|compute capability)/);
  box.fails("demo -o out --device cuda", 1, /No device matches "cuda"/);
});

test("--verbose adds the stack trace", (t) => {
  const { status, stderr } = sandbox(t).run("spots missing.tif -o out --verbose");
  assert.equal(status, 1);
  assert.match(stderr, /no such file.*\n\s+at /s);
});
