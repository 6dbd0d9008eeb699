// Runs tests on a minified copy of the library, the tests and the examples, since users' bundlers minify both their
// kernels and ours. The arguments name minifiers, and choose files as for `npm test`.
//
// A test that depends on how a kernel is spelt makes it from a string. A file that is full of such tests says so in a
// comment that starts with "Not minified:", and is left as it is.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { transformSync } from "esbuild";
import { minify_sync } from "terser";

/** A bundle has its `__name` before all modules. File by file it must be hoisted, for those that import each other. */
function withEsbuild(code) {
  const named = transformSync(code, { format: "esm", keepNames: true }).code.replace(
    /^var __name = .*$/m,
    'function __name(target, value) { return Object.defineProperty(target, "name", { value, configurable: true }); }',
  );
  return transformSync(named, { format: "esm", minify: true }).code;
}

const MINIFIERS = {
  esbuild: withEsbuild,
  terser: (code) => minify_sync(code, { module: true, compress: { passes: 2 }, mangle: true }).code,
};
const FOLDERS_WITH_KERNELS = [
  "array",
  "compiler",
  "examples",
  "fft",
  "linalg",
  "image",
  "points",
  "viewer",
  "workflows",
];
const SETUPS = "cpu;cpu, GPU shapes";

const root = fileURLToPath(new URL("..", import.meta.url));
const words = process.argv.slice(2);
const orElse = (chosen, all) => (chosen.length > 0 ? chosen : all);
const minifiers = orElse(
  words.filter((word) => word in MINIFIERS),
  Object.keys(MINIFIERS),
);
const filters = orElse(
  words.filter((word) => !(word in MINIFIERS)),
  FOLDERS_WITH_KERNELS.map((name) => join("test", name)),
);

function minifyFolder(folder, minify, { recursive }) {
  for (const name of readdirSync(folder, { recursive }).filter((name) => name.endsWith(".js"))) {
    const code = readFileSync(join(folder, name), "utf8");
    if (!/^\/\/ Not minified:/m.test(code)) writeFileSync(join(folder, name), minify(code));
  }
}

function passesAfter(minify) {
  const copy = mkdtempSync(join(tmpdir(), "voxkiln-minified-"));
  try {
    for (const name of ["package.json", "README.md", "dist", "docs", "examples", "scripts", "test"]) {
      cpSync(join(root, name), join(copy, name), { recursive: true });
    }
    symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");
    for (const name of ["dist", "test"]) minifyFolder(join(copy, name), minify, { recursive: true });
    minifyFolder(join(copy, "examples"), minify, { recursive: false });
    const options = { stdio: "inherit", env: { VOXKILN_TEST_DEVICES: SETUPS, ...process.env } };
    return spawnSync(process.execPath, [join(copy, "scripts", "test.js"), "--all", ...filters], options).status === 0;
  } finally {
    rmSync(copy, { recursive: true });
  }
}

for (const name of minifiers) {
  console.log(`After ${name}:`);
  if (passesAfter(MINIFIERS[name])) continue;
  console.error(`Tests failed after ${name}.`);
  process.exitCode = 1;
}
