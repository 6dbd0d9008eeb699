// Empty projects into which packages are installed, and the programs that run in them.
import assert from "node:assert/strict";
import { exec, execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

/** A user's environment: without what `npm test` and the test runner have set, or a choice of device. */
function environment(node) {
  const isOurs = (name) => /^(npm_(package|lifecycle|config_local_prefix)|NODE_|VOXKILN_|INIT_CWD$|PATH$)/i.test(name);
  const kept = Object.entries(process.env).filter(([name]) => !isOurs(name));
  const others = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return { ...Object.fromEntries(kept), PATH: [dirname(node), ...others].join(delimiter) };
}

/** Fails unless the command succeeds. `node` is the Node.js that a script's first line finds. */
export async function run(cwd, command, args, node = process.execPath) {
  const options = { cwd, env: environment(node), maxBuffer: 2 ** 26 };
  // On Windows, npm and the commands that it links are batch files, which only a shell can start.
  const needsShell = process.platform === "win32" && !command.endsWith(".exe");
  const line = [command, ...args].map((word) => (word === "npm" ? word : `"${word}"`)).join(" ");
  try {
    return await (needsShell ? promisify(exec)(line, options) : promisify(execFile)(command, args, options));
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

export const succeeds = (...call) => run(...call).then(Boolean, () => false);

/** Gives what npm printed. */
export async function installInto(folder, args) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  const { stdout, stderr } = await run(folder, "npm", [
    "install",
    "--no-audit",
    "--no-fund",
    "--prefer-offline",
    ...args,
  ]);
  return stdout + stderr;
}
