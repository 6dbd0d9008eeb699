// Whatever public-api.txt lists must keep working in every later release, so nothing is ever taken out of it.
// After adding a name on purpose: node test/package/surface.js > test/public-api.txt
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { commandFlags, declaredNames, ENTRY_POINTS, withoutTypeScript } from "./package/surface.js";

const PINNED = readFileSync(new URL("public-api.txt", import.meta.url), "utf8")
  .trim()
  .split(/\r?\n/);
const isCommand = (line) => line.startsWith("command");

/** A line for each member, so that a failure names just what differs. */
function itemsOf(lines) {
  return lines.flatMap((line) => {
    const [subject, members] = line.split(": ");
    return [subject, ...(members?.split(" ").map((member) => `${subject}: ${member}`) ?? [])];
  });
}

function assertPinned(lines, pinnedLines) {
  const [found, pinned] = [itemsOf(lines), itemsOf(pinnedLines)];
  const removed = pinned.filter((item) => !found.includes(item));
  const added = found.filter((item) => !pinned.includes(item));
  assert.deepEqual({ removed, added }, { removed: [], added: [] });
}

test("the declarations have the pinned functions, types, members and options, and no others", {
  skip: withoutTypeScript,
}, () => {
  assertPinned(
    declaredNames(),
    PINNED.filter((line) => !isCommand(line)),
  );
});

test("the commands have the pinned flags, and no others", () => {
  assertPinned(commandFlags(), PINNED.filter(isCommand));
});

// These are made by a function or a method, so their names serve as types alone.
const TYPES_ONLY = ["AppendList", "Device", "RandomGenerator", "SpatialIndex", "Volume"];

for (const [entry] of ENTRY_POINTS) {
  test(`${entry} exports the pinned values, and no others`, async () => {
    const pinned = PINNED.map((line) => line.split(/:? /))
      .filter(([from, kind, name]) => from === entry && kind !== "type" && !TYPES_ONLY.includes(name))
      .map(([, , name]) => name);
    assert.deepEqual(Object.keys(await import(entry)), pinned.sort());
  });
}

test("no two types share a name", () => {
  const names = PINNED.map((line) => line.split(/:? /))
    .filter(([, kind]) => kind === "type")
    .map(([, , name]) => name);
  assert.deepEqual(
    names.filter((name, place) => names.indexOf(name) !== place),
    [],
  );
});
