// What has kept users of other GPU libraries from installing or starting them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { kernel, openDevice } from "voxkiln";
import { driverLibraryOn } from "../../dist/backends/cuda/driver.js";
import { probeCuda } from "../../dist/backends/cuda/probe.js";
import { onEveryDevice } from "../support/devices.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { giving, standInForNativeCode } from "./cuda-stand-in.js";

const ROOT = new URL("../../", import.meta.url);
const readJson = (name) => JSON.parse(readFileSync(new URL(name, ROOT), "utf8"));

/** Adds 1 to an array in a new process, which finds no program and no toolkit. It gives the libraries that were loaded. */
function addOne({ id }, env) {
  const program = `
    import { add, openDevice } from "voxkiln";
    const sums = await add((await openDevice("${id}")).array([1, 2, 3]), 1).read();
    console.log(JSON.stringify({ sums: [...sums], libraries: process.report.getReport().sharedObjects }));`;
  const others = Object.entries(process.env).filter(([name]) => !/^(PATH|CUDA_(PATH|HOME).*|CONDA.*)$/i.test(name));
  const options = { cwd: ROOT, encoding: "utf8", env: { ...Object.fromEntries(others), PATH: "", ...env } };
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", program], options);
  assert.equal(status, 0, stderr);
  const { sums, libraries } = JSON.parse(stdout);
  assert.deepEqual(sums, [2, 3, 4]);
  return libraries;
}

onEveryDevice("known failures at the first kernel", (test) => {
  test("no toolkit, run-time compiler or header is needed", { once: true }, (device) => {
    const libraries = addOne(device);
    assert.ok(libraries.length > 0);
    assert.doesNotMatch(libraries.join("\n"), /nvrtc|cudart|cublas|nvJitLink/i);
  });

  test("the home and temporary folders may have any letters in their names", { once: true }, (device, t) => {
    const home = join(temporaryFolder(t), "Zoë Müller 张伟");
    mkdirSync(home);
    const variables = ["HOME", "USERPROFILE", "APPDATA", "XDG_CACHE_HOME", "TMPDIR", "TEMP", "TMP"];
    addOne(device, Object.fromEntries(variables.map((name) => [name, home])));
  });
});

test("Windows needs no package of its own: nothing is built, and the driver has its name there", () => {
  const { scripts, os, cpu, gypfile } = readJson("package.json");
  const obstacles = [scripts.preinstall, scripts.install, scripts.postinstall, os, cpu, gypfile];
  assert.deepEqual(obstacles.filter(Boolean), []);
  const { packages } = readJson("package-lock.json");
  assert.ok(Object.keys(packages["node_modules/koffi"].optionalDependencies).some((name) => /win32-x64$/.test(name)));
  assert.deepEqual(["win32", "linux"].map(driverLibraryOn), ["nvcuda.dll", "libcuda.so.1"]);
});

const HAS_CUDA = { skip: process.platform === "darwin" && "macOS is never searched for a driver" };

test("a driver as old as CUDA 10.2 takes our PTX, and an older one is told the version needed", HAS_CUDA, async (t) => {
  const array = (await openDevice("cpu")).zeros([1]);
  const ptx = await kernel((_, out) => (out[0] = 1)).code("ptx", [1], array);
  // CUDA 10.2 came with PTX 6.5.
  assert.ok(Number(/^\.version (.+)$/m.exec(ptx)[1]) <= 6.5);

  let version = 10020;
  standInForNativeCode(t, {
    cuDriverGetVersion: (result) => giving(version)(result),
    cuDeviceGetCount: giving(1),
    cuDeviceGetAttribute: giving(6),
  });
  assert.equal((await probeCuda()).found.length, 1);
  version = 10010;
  const { cause, cure } = (await probeCuda()).missing;
  assert.match(`${cause} ${cure}`, /supports CUDA 10\.1, and 10\.2 is needed.* version 440/);
});
