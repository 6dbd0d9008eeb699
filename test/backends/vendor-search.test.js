import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { describe, test } from "node:test";
import { CudaLibraries } from "../../dist/backends/cuda/libraries/libraries.js";
import { listPlaces } from "../../dist/backends/cuda/libraries/places.js";
import { LibrarySearch } from "../../dist/backends/cuda/libraries/search.js";
import { withoutTf32 } from "../../dist/backends/cuda/libraries/tf32.js";
import { describeLibraries } from "../../dist/cli/doctor.js";
import { temporaryFolder } from "../support/temporary-folder.js";

/** A made-up machine. `files` are paths, or pairs of a path and its text. In `env`, "@" stands for the root. */
function machine(t, isWindows, files, env = {}) {
  const root = temporaryFolder(t);
  for (const [path, text = ""] of files.map((file) => [file].flat())) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text.replaceAll("@", root));
  }
  const variables = Object.entries(env).map(([name, value]) => [name, value.replaceAll("@", root)]);
  const system = { isWindows, root, env: Object.fromEntries(variables) };
  const short = (path) => relative(root, path).replaceAll(sep, "/");
  const find = (name, driver) => {
    const folders = listPlaces(system).flatMap((place) => place.folders);
    const { candidates, skipped } = new LibrarySearch(folders, isWindows).find(name, driver);
    return {
      paths: candidates.map(({ path }) => short(path)),
      dependencies: candidates.map(({ dependencies }) => dependencies.map(short)),
      skipped: Object.fromEntries(skipped.map(({ path, reason }) => [short(path), reason])),
    };
  };
  return { root, system, find };
}

const inFolder = (folder, ...names) => names.map((name) => `${folder}/${name}`);

describe("the search on Linux", { skip: process.platform === "win32" && "this needs Unix paths" }, () => {
  test("looks in every kind of place, in order", (t) => {
    const folders = [
      "first",
      "configured",
      "usr/lib/aarch64-linux-gnu",
      "toolkit/lib64",
      "other/targets/sbsa-linux/lib",
      "usr/local/cuda-12.10/lib64",
      "usr/local/cuda-12.9/lib64",
      "active/lib",
      "registered/lib",
      "home/zoë/miniforge3/envs/a b/lib",
      "venv/lib/python3.14/site-packages/nvidia/cublas/lib",
      "on-path/lib/python3.12/site-packages/nvidia/cu12/lib",
      "home/zoë/.local/lib/python3.9/site-packages/nvidia/cublas/lib",
      "usr/lib/python3/dist-packages/nvidia/cublas/lib",
    ];
    const paths = folders.map((folder) => `${folder}/libcublas.so.12`);
    const settings = [
      ["etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n"],
      ["etc/ld.so.conf.d/cuda.conf", "# A loop:\ninclude ../ld.so.conf\n/configured # CUDA\n"],
      ["home/zoë/.conda/environments.txt", "@/gone\n@/registered\n"],
    ];
    const { find } = machine(t, false, [...paths, ...settings], {
      LD_LIBRARY_PATH: ":@/gone:@/first:@/first/",
      CUDA_PATH: "@/toolkit",
      CUDA_HOME: "@/other",
      CONDA_PREFIX: "@/active",
      VIRTUAL_ENV: "@/venv",
      PATH: "@/on-path/bin",
      HOME: "@/home/zoë",
    });
    assert.deepEqual(find("cublas", 12).paths, paths);
  });

  test("takes any version, the newest that the driver can run first", (t) => {
    const names = [
      "libcublas.so.9.2",
      "libcublas.so.27.1.0.3",
      "libcublas.so.28",
      "libcublasLt.so.27",
      "libcublas.so.27.bak",
    ];
    const { paths, skipped } = machine(t, false, inFolder("usr/lib", ...names)).find("cublas", 27);
    assert.deepEqual(paths, inFolder("usr/lib", names[1], names[0]));
    assert.deepEqual(Object.keys(skipped), ["usr/lib/libcublas.so.28"]);
    assert.match(skipped["usr/lib/libcublas.so.28"], /for CUDA 28, and the driver for CUDA 27/);
  });

  test("skips stubs and broken links, and lists a file once", (t) => {
    const files = [
      "stubs/libcufft.so",
      ["copied/libcufft.so.11", "the stub version of cufft"],
      "real/libcufft.so.11.2",
    ];
    const { root, find } = machine(t, false, files, { LD_LIBRARY_PATH: "@/stubs:@/copied:@/real" });
    symlinkSync("libcufft.so.11.2", join(root, "real/libcufft.so"));
    symlinkSync("gone", join(root, "real/libcufft.so.10"));
    const { paths, skipped } = find("cufft", 12);
    assert.deepEqual(paths, ["real/libcufft.so.11.2"]);
    assert.deepEqual(Object.keys(skipped), ["stubs/libcufft.so", "copied/libcufft.so.11"]);
    for (const reason of Object.values(skipped)) assert.match(reason, /stub/);
  });

  test("leaves out relative folders", (t) => {
    const { root, system, find } = machine(t, false, ["here/libcublas.so.12"]);
    system.env.LD_LIBRARY_PATH = relative(".", join(root, "here"));
    assert.deepEqual(find("cublas", 12).paths, []);
  });

  test("tells the toolkit from the library's own number, and keeps each generation together", (t) => {
    const pip = "venv/lib/python3.12/site-packages/nvidia";
    const eleven = inFolder("usr/lib", "libcublas.so.11", "libcusolver.so.11", "libcufft.so.10");
    const twelve = inFolder(
      pip,
      "nvjitlink/lib/libnvJitLink.so.12",
      "cublas/lib/libcublasLt.so.12",
      "cublas/lib/libcublas.so.12",
      "cusparse/lib/libcusparse.so.12",
      "cusolver/lib/libcusolver.so.11",
      "cufft/lib/libcufft.so.11",
    );
    const thirteen = inFolder(
      `${pip}/cu13/lib`,
      "libnvJitLink.so.13",
      "libcublasLt.so.13",
      "libcublas.so.13",
      "libcusparse.so.12",
      "libcusolver.so.12",
      "libcufft.so.12",
    );
    const { find } = machine(t, false, [...eleven, ...twelve, ...thirteen], { VIRTUAL_ENV: "@/venv" });
    for (const [driver, newest] of [
      [13, 0],
      [12, 1],
      [11, 2],
    ]) {
      const solvers = find("cusolver", driver);
      assert.deepEqual(solvers.paths, [thirteen[4], twelve[4], eleven[1]].slice(newest));
      assert.deepEqual(solvers.dependencies, [thirteen.slice(0, 4), twelve.slice(0, 4), [eleven[0]]].slice(newest));
      assert.equal(Object.keys(solvers.skipped).length, newest);
      assert.deepEqual(find("cufft", driver).paths, [thirteen[5], twelve[5], eleven[2]].slice(newest));
    }
  });
});

describe("the search on Windows", () => {
  test("looks in every kind of place, in order", (t) => {
    const folders = [
      "on path",
      "toolkit/bin",
      "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v13.1/bin/x64",
      "active/Library/bin",
      "Users/zoë/Miniconda3/envs/gpu/Library/bin",
      "venv/Lib/site-packages/nvidia/cu13/bin/x86_64",
      "Local/Programs/Python/Python313/Lib/site-packages/nvidia/cublas/bin",
      "Roaming/Python/Python313/site-packages/nvidia/cublas/bin",
      "python/Lib/site-packages/torch/lib",
    ];
    const paths = folders.map((folder) => `${folder}/cublas64_13.dll`);
    const { find } = machine(t, true, paths, {
      Path: '"@/on path";;@/python/Scripts',
      CUDA_PATH: "@/toolkit",
      ProgramFiles: "@/Program Files",
      CONDA_PREFIX: "@/active",
      USERPROFILE: "@/Users/zoë",
      VIRTUAL_ENV: "@/venv",
      LOCALAPPDATA: "@/Local",
      APPDATA: "@/Roaming",
    });
    assert.deepEqual(find("cublas", 13).paths, paths);
  });

  test("reads versions from the names, and finds dependencies in pip's other folders", (t) => {
    const files = inFolder(
      "venv/Lib/site-packages/nvidia",
      "nvjitlink/bin/nvJitLink_120_0.dll",
      "cublas/bin/cublasLt64_12.dll",
      "cublas/bin/CUBLAS64_12.DLL",
      "cusparse/bin/cusparse64_12.dll",
      "cusolver/bin/cusolver64_11.dll",
      "cusolver/bin/cusolverMg64_11.dll",
    );
    const { find } = machine(t, true, files, { VIRTUAL_ENV: "@/venv" });
    assert.deepEqual(find("cusolver", 13), { paths: [files[4]], dependencies: [files.slice(0, 4)], skipped: {} });
    assert.match(find("cusolver", 11).skipped[files[4]], /for CUDA 12, and the driver for CUDA 11/);
  });
});

describe("loading", () => {
  const stream = { driver: { query: () => 12040 } };
  const files = ["a/cublas64_12.dll", "b/cublas64_11.dll", "b/cufft64_12.dll"];

  test("goes on past files that do not load, and doctor tells", (t) => {
    const { root, system } = machine(t, true, files, { CUDA_PATH: "@/gone", PATH: "@/a;@/b" });
    const libraries = new CudaLibraries(stream, undefined, true, system);
    assert.deepEqual([libraries.blas, libraries.solver, libraries.fft], [undefined, undefined, undefined]);
    const text = describeLibraries({ device: "cuda:0", ...libraries.report() }).join("\n");
    for (const file of files) assert.ok(text.includes(`skipped: ${join(root, file)}: `), text);
    assert.match(text, /cuSOLVER: none found that works\n {2}instead: voxkiln's own kernels for factorisations/);
    assert.ok(text.includes(`Looked in the loader's path:\n  ${join(root, "a")}\n`), text);
    assert.match(text, /Looked in CUDA_PATH and CUDA_HOME: no such folder/);
  });

  test("looks for nothing when turned off", (t) => {
    for (const [isWanted, setting, cause] of [
      [false, "", "the option vendorLibraries"],
      [true, "0", "VOXKILN_VENDOR_LIBRARIES=0"],
    ]) {
      const { system } = machine(t, true, files, { PATH: "@/a", VOXKILN_VENDOR_LIBRARIES: setting });
      const report = new CudaLibraries(stream, undefined, isWanted, system).report();
      assert.deepEqual([report.searched, report.libraries[0].skipped], [[], []]);
      assert.equal(describeLibraries(report)[0], `cuBLAS: turned off by ${cause}`);
    }
  });

  test("hides NVIDIA_TF32_OVERRIDE from the libraries alone", () => {
    process.env.NVIDIA_TF32_OVERRIDE = "1";
    assert.equal(
      withoutTf32(() => process.env.NVIDIA_TF32_OVERRIDE),
      "0",
    );
    assert.equal(process.env.NVIDIA_TF32_OVERRIDE, "1");
  });
});
