import assert from "node:assert/strict";
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { SLOW } from "../support/tiers.js";
import { RESULT_FILES, SLOW_ON_UNIX, sandbox, twoSpots, UNIX_ONLY } from "./support.js";

/** A stack, and a folder with an earlier result and a note. */
async function withEarlierResult(t) {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots());
  mkdirSync(box.path("out"));
  for (const name of [...RESULT_FILES, "notes.txt"]) writeFileSync(box.path(`out/${name}`), "earlier");
  return { ...box, untouched: () => box.list("out").filter((name) => box.text(`out/${name}`) === "earlier") };
}

test("an earlier result is replaced only with --force, and other files stay", async (t) => {
  const box = await withEarlierResult(t);
  const before = box.list();
  box.fails("spots a.tif -o out", 1, /already exists.*--force/);
  assert.equal(box.untouched().length, 5);
  box.succeeds("spots a.tif -o out --force");
  assert.deepEqual([box.untouched(), box.list()], [["notes.txt"], before]);
});

test("every folder is checked before any image is read", async (t) => {
  const box = await withEarlierResult(t);
  box.fails("spots a.tif out.tif -o .", 1, /out.labels\.tif already exists/);
  box.fails("spots missing.tif -o a.tif", 1, /cannot write to a\.tif \(-o\): it is not a folder/);
  box.fails("spots missing.tif -o a.tif/out", 1, /cannot write to/);
  mkdirSync(box.path("odd/run.json"), { recursive: true });
  box.fails("spots a.tif -o odd --force", 1, /run\.json is a folder/);
});

test("a folder without write permission is refused", {
  skip: UNIX_ONLY.skip || (process.getuid() === 0 && "root writes anywhere"),
}, (t) => {
  const box = sandbox(t);
  mkdirSync(box.path("locked"));
  chmodSync(box.path("locked"), 0o555);
  box.fails("spots missing.tif -o locked", 1, /cannot write to locked \(-o\): permission is denied/);
});

test("an input is never replaced, under any name", UNIX_ONLY, async (t) => {
  const box = await withEarlierResult(t);
  await box.save("out/labels.tif", twoSpots());
  const before = readFileSync(box.path("out/labels.tif"));
  symlinkSync("out/labels.tif", box.path("link.tif"));
  symlinkSync("out", box.path("linked-folder"));
  for (const words of [
    "out/labels.tif -o out",
    "link.tif -o out",
    "out/labels.tif -o linked-folder",
    "out.tif link.tif -o .",
  ]) {
    box.fails(`spots ${words} --force`, 1, /labels\.tif is an input/);
  }
  assert.deepEqual(readFileSync(box.path("out/labels.tif")), before);
});

test("--force replaces a link rather than the file that it leads to", SLOW_ON_UNIX, async (t) => {
  const box = await withEarlierResult(t);
  mkdirSync(box.path("other"));
  symlinkSync("../out/notes.txt", box.path("other/run.json"));
  box.succeeds("spots a.tif -o other --force");
  assert.deepEqual([box.text("out/notes.txt"), box.json("other/run.json").count], ["earlier", 2]);
});

for (const [fault, pattern, options = {}] of [
  ["fullDisk", /cannot write to .*out \(-o\): the disk is full/],
  ["lockedFile", /permission is denied/, SLOW],
]) {
  test(`a failure halfway leaves all as it was: ${fault}`, options, async (t) => {
    const box = await withEarlierResult(t);
    box.fails("spots a.tif -o new/out", 1, pattern, { fault });
    box.fails("spots a.tif -o out --force", 1, pattern, { fault });
    assert.equal(box.untouched().length, 5);
  });
}

for (const [fault, signal, options = UNIX_ONLY] of [
  ["interruptComputing", "SIGINT"],
  ["interruptWriting", "SIGINT"],
  ["terminateWriting", "SIGTERM", SLOW_ON_UNIX],
]) {
  test(`a signal leaves all as it was: ${fault}`, options, async (t) => {
    const box = await withEarlierResult(t);
    const before = box.list();
    for (const output of ["new/out", "out"]) {
      assert.equal(box.run(`spots a.tif -o ${output} --force`, { fault }).signal, signal);
    }
    assert.deepEqual([box.list(), box.untouched().length], [before, 5]);
  });
}
