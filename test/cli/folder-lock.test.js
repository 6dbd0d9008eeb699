import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ResultFolder } from "../../dist/cli/result-folder.js";
import { MAIN, RESULT_FILES, sandbox, twoSpots } from "./support.js";

const skip = !["linux", "win32"].includes(process.platform) && "this system has no such lock";

/** Stops a command for good at its first rename, which is that of a file that it has written. */
const STALL = `
  import fs from "node:fs";
  import { syncBuiltinESMExports } from "node:module";
  fs.promises.rename = () => new Promise(() => {
    console.log("stalled");
    setInterval(() => {}, 1000);
  });
  syncBuiltinESMExports();`;

/** Gives a function that kills it. */
async function stalled(t, box, command) {
  const words = ["--import", `data:text/javascript,${encodeURIComponent(STALL)}`, MAIN, ...command.split(" ")];
  const child = spawn(process.execPath, words, { cwd: box.path("."), stdio: ["ignore", "pipe", "ignore"] });
  const exit = once(child, "exit");
  t.after(() => child.kill("SIGKILL"));
  assert.equal(String((await Promise.race([once(child.stdout, "data"), exit]))[0]), "stalled\n");
  return () => child.kill("SIGKILL") && exit;
}

test("a folder that one command writes is refused to another, until the first is killed", { skip }, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots([24, 40]));
  const kill = await stalled(t, box, "spots a.tif --sigma 1 --device cpu -o out");
  for (const command of ["spots a.tif -o ./out/", "particles a.tif a.tif -o out"]) {
    const { status, stderr } = box.run(`${command} --force`);
    assert.equal(status, 1);
    assert.match(stderr, /another command is writing out.?\. Wait for it/);
  }
  await kill();
  box.succeeds("spots a.tif --sigma 1 -o out");
  assert.ok(RESULT_FILES.every((name) => box.list("out").includes(name)));
});

test("commands may write different files into one folder, but not the same", { skip }, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots([24, 40]));
  const kill = await stalled(t, box, "convert a.tif b.npy");
  box.succeeds("convert a.tif c.npy");
  box.fails("convert a.tif b.npy", 1, /another command is writing b\.npy/);
  await kill();
});

test("the subfolder that a batch writes is refused to another command, and the reverse", { skip }, async (t) => {
  const box = sandbox(t);
  await Promise.all(["a.tif", "b.tif"].map((name) => box.save(name, twoSpots([24, 40]))));
  const [batch, single] = ["spots a.tif b.tif --sigma 1 -o out", "spots b.tif --sigma 1 -o out/a"];
  for (const [first, second] of [
    [batch, single],
    [single, batch],
  ]) {
    const kill = await stalled(t, box, `${first} --device cpu`);
    const { status, stderr } = box.run(`${second} --force`);
    assert.equal(status, 1);
    assert.match(stderr, /another command is writing out.a\./);
    await kill();
  }
});

test("tidying a folder spares the file that is being written into it", async (t) => {
  const box = sandbox(t);
  mkdirSync(box.path("out"));
  const file = new ResultFolder(box.path("out"), ["a.npy"], { chosenBy: { flag: undefined, naming: "file" } });
  await file.write(async (staging) => {
    writeFileSync(join(staging, "a.npy"), "");
    new ResultFolder(box.path("out"), RESULT_FILES).removeLeftovers();
  });
  assert.deepEqual(box.list("out"), ["a.npy"]);
});
