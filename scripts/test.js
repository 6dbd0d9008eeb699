// Runs test/**/*.test.js, or only the files whose path contains one of the arguments. Node 20 takes no globs.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const filters = process.argv.slice(2);
const files = readdirSync(join(root, "test"), { recursive: true })
  .map((name) => join("test", name))
  .filter((path) => path.endsWith(".test.js") && (filters.length === 0 || filters.some((part) => path.includes(part))))
  .sort();
if (files.length === 0) {
  console.error(`No test file matches ${filters.join(" or ")}.`);
  process.exit(2);
}

const flags = ["--test", "--test-reporter=spec", `--test-concurrency=${Math.min(availableParallelism(), 8)}`];
process.exit(spawnSync(process.execPath, [...flags, ...files], { cwd: root, stdio: "inherit" }).status ?? 1);
