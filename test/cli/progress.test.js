import assert from "node:assert/strict";
import { test } from "node:test";
import { Progress } from "../../dist/cli/progress.js";

const STEPS = ["read", "blur", "peaks", "write"];

function start(title, properties) {
  const written = [];
  return { written, progress: new Progress(title, STEPS, { ...properties, write: (text) => written.push(text) }) };
}

test("a terminal gets one line that fits, and is erased at the end", () => {
  process.env.TERM = "xterm";
  const { progress, written } = start("a\nvery long name of a stack.tif", { isTTY: true, columns: 40 });
  progress.begin("peaks");
  progress[Symbol.dispose]();
  const lines = ["[----------------] read      a very lon", "[########--------] peaks     a very lon", ""];
  assert.deepEqual(
    written,
    lines.map((line) => `\r\x1b[K${line}`),
  );
});

test("a log gets plain lines, once the work has taken a second", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const [quick, slow] = [start("quick.tif"), start("slow.tif")];
  for (const { progress } of [quick, slow]) progress.begin("blur");
  t.mock.timers.tick(900);
  quick.progress[Symbol.dispose]();
  t.mock.timers.tick(200);
  slow.progress.begin("peaks");
  assert.deepEqual(quick.written, []);
  assert.deepEqual(slow.written, ["slow.tif: blur (step 2 of 4)\n", "slow.tif: peaks (step 3 of 4)\n"]);
});
