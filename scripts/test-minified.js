// Runs tests against a minified copy of dist/, since users' bundlers minify the library's kernels too. The arguments
// choose files as for `npm test`.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { minifySync } from "vite";

const FOLDERS_WITH_KERNELS = ["array", "image", "viewer", "workflows"];

const root = fileURLToPath(new URL("..", import.meta.url));
const filters =
  process.argv.length > 2 ? process.argv.slice(2) : FOLDERS_WITH_KERNELS.map((name) => join("test", name));
const copy = mkdtempSync(join(tmpdir(), "voxkiln-minified-"));
try {
  for (const name of ["package.json", "dist", "scripts", "test"]) {
    cpSync(join(root, name), join(copy, name), { recursive: true });
  }
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");
  for (const name of readdirSync(join(copy, "dist"), { recursive: true }).filter((name) => name.endsWith(".js"))) {
    const path = join(copy, "dist", name);
    writeFileSync(path, minifySync(path, readFileSync(path, "utf8"), { module: true }).code);
  }
  const { status } = spawnSync(process.execPath, [join(copy, "scripts", "test.js"), ...filters], { stdio: "inherit" });
  process.exitCode = status ?? 1;
} finally {
  rmSync(copy, { recursive: true });
}
