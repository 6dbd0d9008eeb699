// Runs the tests of the library's kernels on CUDA under NVIDIA's compute-sanitizer, which must be on the PATH.
// Usage: node scripts/sanitize.js memcheck|racecheck [PART_OF_A_PATH...]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const [tool, ...filters] = process.argv.slice(2);
const FOLDERS = ["linalg", "image", "points", "blocks", "workflows", "array", "fft"];
const files = FOLDERS.flatMap((folder) =>
  readdirSync(join(root, "test", folder)).map((name) => join("test", folder, name)),
)
  .filter((path) => path.endsWith(".test.js"))
  .filter((path) => filters.length === 0 || filters.some((part) => path.includes(part)));
if (!["memcheck", "racecheck"].includes(tool) || files.length === 0) {
  console.error("Usage: node scripts/sanitize.js memcheck|racecheck [PART_OF_A_PATH...]");
  process.exit(2);
}

// Tests ask for too much memory on purpose, which the driver answers with an error.
const flags = ["--tool", tool, "--kernel-name", "kns=voxkiln_", "--report-api-errors", "no"];
flags.push("--print-limit", "6", "--show-backtrace", "no");
const env = { ...process.env, VOXKILN_TEST_DEVICES: "cuda", VOXKILN_VENDOR_LIBRARIES: "0" };
if (tool === "racecheck") {
  // Its default report waits for a blocking synchronisation. We poll events, so it would always say "0 hazards".
  flags.push("--racecheck-report", "hazard");
  // It records every access to shared memory, of which a large case has billions.
  env.VOXKILN_TEST_SMALL = "1";
}

/** racecheck has nothing to find in them, yet is slow to watch a launch. A plain run of the tests tells which they are. */
async function kernelsWithoutSharedMemory(program) {
  const folder = mkdtempSync(join(tmpdir(), "voxkiln-ptx-"));
  const options = { cwd: root, env: { ...env, VOXKILN_PTX_DIR: folder }, stdio: "ignore" };
  await once(spawn(process.execPath, program, options), "close");
  const modules = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  rmSync(folder, { recursive: true });
  const nameOf = (ptx) => ptx.match(/\.entry (\w+)/)[1];
  const sharing = modules.filter((ptx) => ptx.includes(".shared")).map(nameOf);
  return [...new Set(modules.map(nameOf))].filter((name) => !sharing.includes(name));
}

/** Gives the counts of the tests, what the sanitizer said, and the first lines about each test that failed. */
async function runSanitized(...program) {
  const unwatched = tool === "racecheck" ? await kernelsWithoutSharedMemory(program) : [];
  const exclusions = unwatched.flatMap((name) => ["--kernel-name-exclude", `kne=${name}`]);
  const args = [...flags, ...exclusions, process.execPath, "--test-reporter=tap", ...program];
  const child = spawn("compute-sanitizer", args, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  const output = (await child.stdout.setEncoding("utf8").toArray()).join("");
  const count = (outcome) => Number(output.match(new RegExp(`^# ${outcome} (\\d+)`, "m"))?.[1]);
  const linesLike = (pattern) => (output.match(pattern) ?? []).join("\n");
  return {
    passed: count("pass"),
    failed: count("fail"),
    findings: linesLike(/^=========.*/gm),
    failures: linesLike(/^ *not ok(.*\n){1,10}/gm),
  };
}

async function sanitize(path) {
  const { passed, failed, findings, failures } = await runSanitized(path);
  const isIdle = passed === 0 || findings.includes("before first instrumented API call");
  if (failed === 0 && isIdle) return console.log(`skipped ${path}: nothing in it ran on CUDA`);
  const isClean = failed === 0 && /SUMMARY: 0 (errors|hazards)/.test(findings);
  console.log(`${isClean ? "clean" : "FAILED"} ${path}: ${passed} tests passed`);
  if (isClean) return;
  console.log(`${findings}\n${failures}`);
  process.exitCode = 1;
}

const control = await runSanitized(join("test", "support", "planted-fault.js"), tool);
if (!control.findings.includes("voxkiln_planted")) {
  console.error(`${tool} missed a planted fault, so its silence would prove nothing.\n${control.findings}`);
  process.exit(1);
}
console.log(`${tool} found the planted fault`);

const waiting = [...files];
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    while (waiting.length > 0) await sanitize(waiting.shift());
  }),
);
