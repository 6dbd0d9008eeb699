// Runs the tests of the library's kernels on CUDA under NVIDIA's compute-sanitizer, which must be on the PATH.
// Usage: node scripts/sanitize.js memcheck|racecheck [PART_OF_A_PATH...]
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const [tool, ...filters] = process.argv.slice(2);
const FOLDERS = ["linalg", "image", "points", "array", "fft", "workflows", "blocks"];
const files = FOLDERS.flatMap((folder) =>
  readdirSync(join(root, "test", folder)).map((name) => join("test", folder, name)),
)
  .filter((path) => path.endsWith(".test.js") && !path.endsWith("vendor.test.js"))
  .filter((path) => filters.length === 0 || filters.some((part) => path.includes(part)));
if (!["memcheck", "racecheck"].includes(tool) || files.length === 0) {
  console.error("Usage: node scripts/sanitize.js memcheck|racecheck [PART_OF_A_PATH...]");
  process.exit(2);
}

// Tests ask for too much memory on purpose, which the driver answers with an error.
const FLAGS = ["--tool", tool, "--kernel-name", "kns=voxkiln_", "--report-api-errors", "no", "--print-limit", "20"];
const env = { ...process.env, VOXKILN_TEST_DEVICES: "cuda", VOXKILN_VENDOR_LIBRARIES: "0" };
// racecheck records every access to shared memory, of which a large case has billions.
if (tool === "racecheck") env.VOXKILN_TEST_SMALL = "1";

async function sanitize(path) {
  const args = [...FLAGS, process.execPath, "--test-reporter=tap", path];
  const child = spawn("compute-sanitizer", args, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  const lines = (await child.stdout.setEncoding("utf8").toArray()).join("").split("\n");
  const count = (outcome) => Number(lines.findLast((line) => line.startsWith(`# ${outcome} `))?.split(" ")[2]);
  const findings = lines.filter((line) => line.startsWith("=========") || /^\s*not ok/.test(line));
  const hasFoundNothing = findings.some((line) => /SUMMARY: 0 (errors|hazards)/.test(line));
  const isClean = hasFoundNothing && count("pass") > 0 && count("fail") === 0;
  console.log(`${isClean ? "clean" : "FAILED"} ${path}: ${count("pass")} tests passed`);
  if (isClean) return;
  console.log(findings.join("\n"));
  process.exitCode = 1;
}

const waiting = [...files];
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    while (waiting.length > 0) await sanitize(waiting.shift());
  }),
);
