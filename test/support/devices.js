import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { openWith, surveyDevices } from "../../dist/array/open.js";
import { emitPtx } from "../../dist/backends/cuda/ptx.js";
import { unmetNeed } from "./features.js";
import { addRaceChecks } from "./race-checks.js";
import { unlessAll } from "./tiers.js";

/**
 * The CPU also runs the GPU shapes, with bounds and race checks, so that a machine without a GPU tests them. Fast and
 * checked code differ enough, in what runs as SIMD lanes, for both to be tested.
 */
const SETUPS = [
  { title: "cpu", kind: "cpu", options: {} },
  { title: "cpu, checked", kind: "cpu", options: { checksAll: true }, isRepeat: true },
  { title: "cpu, GPU shapes", kind: "cpu", options: { checksAll: true, wideGroups: true }, isRepeat: true },
  { title: "cuda", kind: "cuda", options: {} },
  { title: "webgpu", kind: "webgpu", options: {} },
];

const WITHOUT_LIBRARIES = { title: "cuda, own kernels", kind: "cuda", options: { vendorLibraries: false } };

const { devices, missing } = await surveyDevices();
const chosen = process.env.VOXKILN_TEST_DEVICES?.split(";");

// A misspelt name would skip every test, and so pass.
const TITLES = SETUPS.map(({ title }) => title);
const stray = chosen?.find((title) => !TITLES.includes(title));
if (stray !== undefined)
  throw new Error(
    `VOXKILN_TEST_DEVICES names "${stray}". It takes any of these, with ";" between: ${TITLES.join(";")}`,
  );

/** With VOXKILN_PTX_DIR set, each kernel that a test compiles is left there for `ptxas` to check. */
function savePtx(kernel) {
  const folder = process.env.VOXKILN_PTX_DIR;
  if (!folder) return;
  const ptx = emitPtx(kernel);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${kernel.name}-${createHash("sha1").update(ptx).digest("hex").slice(0, 10)}.ptx`), ptx);
}

export const isSoftwareAdapter = ({ details }) => details.startsWith("software adapter");

const infoOf = ({ kind }) => devices.find((info) => info.kind === kind);

/** Why the tests of a set-up do not run here, if they do not. One that is chosen by name runs without --all too. */
export function reasonToSkip(title, { bothShapes = false } = {}) {
  if (chosen && !chosen.includes(title)) return "left out by VOXKILN_TEST_DEVICES";
  const setup = SETUPS.find((setup) => setup.title === title);
  const absence = missing.find(({ kind }) => kind === setup.kind);
  if (absence) return absence.cause;
  if (chosen || (bothShapes && setup.options.wideGroups)) return undefined;
  if (setup.isRepeat) return unlessAll("repeats a device");
  return isSoftwareAdapter(infoOf(setup)) ? unlessAll("a software adapter is slow") : undefined;
}

/** The options before a function may be left out. */
const withOptions = (rest) => (rest.length === 1 ? [{}, ...rest] : rest);

/**
 * Registers tests once per device. `test(name, [options], body)` gives `body` a scope that ends with the test.
 * With `once`, a test leaves out the set-ups that repeat a device; with `large`, software adapters as well. It is
 * skipped on a device that lacks its `dtypes` or `wideAtomics`. `kinds` is for a test about some kinds of device alone.
 * A `slow` test needs --all or a GPU. With `{ bothShapes: true }` after the title, the GPU shapes run without --all.
 */
export function onEveryDevice(title, ...rest) {
  const [options, register] = withOptions(rest);
  for (const setup of SETUPS) onSetup(title, setup, reasonToSkip(setup.title, options), register);
}

/**
 * As `onEveryDevice`, but twice on CUDA: with the vendor's libraries and with our own kernels. The first is skipped
 * unless all of `libraries` ("blas", "solver", "fft") are there. VOXKILN_TEST_DEVICES=cuda chooses both.
 */
export function onEveryDeviceAndLibrary(title, libraries, register) {
  for (const setup of SETUPS) {
    if (setup.kind === "cuda") onVendorLibraries(title, libraries, register);
    onSetup(title, setup.kind === "cuda" ? WITHOUT_LIBRARIES : setup, reasonToSkip(setup.title), register);
  }
}

/** Registers tests for CUDA with these libraries alone. */
export function onVendorLibraries(title, libraries, register) {
  const lacking = ({ engine }) => {
    const absent = libraries.filter((library) => !engine.backend.vendorLibraries[library]);
    return absent.length > 0 && `no vendor library for ${absent.join(" or ")}`;
  };
  const setup = { title: "cuda, vendor libraries", kind: "cuda", options: {}, lacking };
  onSetup(title, setup, reasonToSkip("cuda"), register);
}

function onSetup(title, setup, skip, register) {
  if (skip) {
    test(`${title} on ${setup.title}`, { skip });
    return;
  }
  const info = infoOf(setup);
  const isGpu = setup.kind !== "cpu" && !isSoftwareAdapter(info);
  describe(`${title} on ${setup.title}`, () => {
    register((name, ...rest) => {
      const [{ large, once, slow, kinds = [setup.kind], ...needs }, body] = withOptions(rest);
      if (((large || once) && setup.isRepeat) || !kinds.includes(setup.kind)) return;
      const skip =
        unmetNeed(info, needs) ||
        (large && isSoftwareAdapter(info) && "too large for a software adapter") ||
        (large && process.env.VOXKILN_TEST_SMALL && "left out by VOXKILN_TEST_SMALL") ||
        (slow && !isGpu && unlessAll("slow without a GPU"));
      test(name, { skip }, async (t) => {
        const device = await openWith(setup.kind, [], setup.options);
        const lack = setup.lacking?.(device);
        if (lack) return t.skip(lack);
        const scope = device.scope();
        scope.engine.observer.compiled = (kernel, checkSites) => {
          savePtx(kernel);
          if (setup.options.wideGroups) addRaceChecks(kernel, checkSites);
        };
        try {
          await body(scope, t);
        } finally {
          scope.dispose();
        }
      });
    });
  });
}
