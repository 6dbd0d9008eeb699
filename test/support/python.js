import { spawnSync } from "node:child_process";

export const PYTHON = process.env.VOXKILN_PYTHON;

/** A reason to skip where no Python is named. One that lacks the `libraries` fails the test. */
export const withoutPython = (libraries) => !PYTHON && `set VOXKILN_PYTHON to a Python that has ${libraries}`;

const found = new Map();

/** A reason to skip where the Python lacks a module that it need not have. */
export function withoutModule(name) {
  if (PYTHON && !found.has(name)) found.set(name, spawnSync(PYTHON, ["-c", `import ${name}`]).status === 0);
  return !found.get(name) && `set VOXKILN_PYTHON to a Python that has ${name}`;
}
