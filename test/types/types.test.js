import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const compiler = fileURLToPath(new URL("../../node_modules/typescript/bin/tsc", import.meta.url));

test("right calls compile against the published types, and wrong ones do not", {
  skip: !existsSync(compiler) && "TypeScript is not installed",
}, () => {
  const project = fileURLToPath(new URL(".", import.meta.url));
  const { stdout, status } = spawnSync(process.execPath, [compiler, "--project", project], { encoding: "utf8" });
  assert.deepEqual({ stdout, status }, { stdout: "", status: 0 });
});
