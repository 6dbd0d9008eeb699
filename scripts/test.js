// Runs test/**/*.test.js, or only the files whose path contains one of the arguments. Node 20 takes no globs.
// --all, or VOXKILN_TEST_ALL=1, adds the slow tests and set-ups. A file named *.slow.test.js also runs when it is asked for.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { V8_FLAGS } from "../test/support/v8-flags.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const words = process.argv.slice(2);
if (words.includes("--all")) process.env.VOXKILN_TEST_ALL = "1";
const filters = words.filter((word) => word !== "--all");
const matching = readdirSync(join(root, "test"), { recursive: true })
  .map((name) => join("test", name))
  .filter(
    (path) => path.endsWith(".test.js") && (filters.length === 0 || filters.some((part) => path.includes(join(part)))),
  )
  .sort();
if (matching.length === 0) {
  console.error(`No test file matches ${filters.join(" or ")}.`);
  process.exit(2);
}

const takesSlow = process.env.VOXKILN_TEST_ALL || filters.length > 0;
const files = matching.filter((path) => takesSlow || !path.endsWith(".slow.test.js"));

const flags = ["--test", "--test-reporter=spec", `--test-concurrency=${Math.min(availableParallelism(), 8)}`];
const { status } = spawnSync(process.execPath, [...V8_FLAGS, ...flags, ...files], { cwd: root, stdio: "inherit" });
for (const path of matching.filter((path) => !files.includes(path))) {
  console.log(`Skipped ${path}: slow; \`npm test -- --all\` runs it`);
}
process.exit(status ?? 1);
