// What only Windows needs, tried here through the platform that each function is told.
import assert from "node:assert/strict";
import fs from "node:fs";
import { win32 } from "node:path";
import { test } from "node:test";
import { subfolderNames } from "../../dist/cli/subfolders.js";
import { expandWildcards } from "../../dist/cli/wildcards.js";
import { rename, renameSync } from "../../dist/io/node/rename.js";

const FOLDERS = {
  "C:\\work": ["plate (1)", "plate (2)", "top.tif"],
  "C:\\work\\plate (1)": ["b.tif", "A.TIF", "._b.tif", "btif", "notes.txt"],
  "C:\\work\\plate (2)": ["b.tif", "ü1.tif"],
  "D:\\": ["d.tif"],
  "\\\\server\\share\\": ["s.tif"],
};
const list = (folder) => FOLDERS[win32.resolve("C:\\work", folder)] ?? [];

test("wildcards are expanded on Windows", () => {
  for (const [word, paths] of [
    ["*.tif", ["top.tif"]],
    ["plate (1)\\*.tif", ["plate (1)\\A.TIF", "plate (1)\\b.tif"]],
    ["plate (2)/?1.tif", ["plate (2)\\ü1.tif"]],
    ["plate (?)\\b.tif", ["plate (1)\\b.tif", "plate (2)\\b.tif"]],
    ["D:\\*", ["D:\\d.tif"]],
    ["\\\\server\\share\\*.tif", ["\\\\server\\share\\s.tif"]],
  ]) {
    assert.deepEqual(expandWildcards(["spots", word, "-o"], "win32", list), ["spots", ...paths, "-o"]);
  }
});

test("other words stay as they are, and so do all where the shell expands them", () => {
  const words = ["*.nii", "missing\\*", "redis://:a*[b?@head", "\\\\?\\C:\\work\\top.tif", "1,2,2", ""];
  assert.deepEqual(expandWildcards(words, "win32", list), words);
  assert.deepEqual(expandWildcards(["*.tif"], "linux", list), ["*.tif"]);
});

test("no subfolder gets the name of a device", () => {
  const paths = ["aux.tif", "CON.ome.tif", "com1.day 2.tif", "control.tif", "com10.tif"];
  assert.deepEqual(subfolderNames(paths), ["_aux", "_CON", "_com1.day 2", "control", "com10"]);
});

for (const [move, owner] of [
  [rename, fs.promises],
  [renameSync, fs],
]) {
  /** How a move ends whose first tries fail with these codes, and after how many tries. */
  async function outcomeOf(t, platform, codes) {
    const left = [...codes];
    const { mock } = t.mock.method(owner, move.name, () => {
      if (left.length > 0) throw Object.assign(new Error("refused"), { code: left.shift() });
    });
    try {
      await move("a", "b", platform);
      return ["moved", mock.callCount()];
    } catch ({ code }) {
      return [code, mock.callCount()];
    } finally {
      mock.restore();
    }
  }

  test(`${move.name} waits for a file that is open, on Windows alone and not for ever`, async (t) => {
    assert.deepEqual(await outcomeOf(t, "win32", ["EPERM", "EBUSY", "EACCES"]), ["moved", 4]);
    assert.deepEqual(await outcomeOf(t, "win32", Array(100).fill("EBUSY")), ["EBUSY", 8]);
    assert.deepEqual(await outcomeOf(t, "win32", ["ENOENT"]), ["ENOENT", 1]);
    assert.deepEqual(await outcomeOf(t, "darwin", ["EPERM"]), ["EPERM", 1]);
  });
}
