import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { openWith, surveyDevices } from "../../dist/array/open.js";
import { emitPtx } from "../../dist/backends/cuda/ptx.js";

/**
 * The CPU also runs the GPU shapes, with bounds checks, so that a machine without a GPU tests them. Fast and checked
 * code differ enough, in what runs as SIMD lanes, for both to be tested.
 */
const SETUPS = [
  { title: "cpu", kind: "cpu", options: {} },
  { title: "cpu, checked", kind: "cpu", options: { checksAll: true }, isSlow: true },
  { title: "cpu, GPU shapes", kind: "cpu", options: { checksAll: true, wideGroups: true }, isSlow: true },
  { title: "cuda", kind: "cuda", options: {} },
  { title: "webgpu", kind: "webgpu", options: {} },
];

const { missing } = await surveyDevices();
const chosen = process.env.VOXKILN_TEST_DEVICES?.split(";");

/** With VOXKILN_PTX_DIR set, each kernel that a test compiles is left there for `ptxas` to check. */
function savePtx(kernel) {
  const folder = process.env.VOXKILN_PTX_DIR;
  if (!folder) return;
  const ptx = emitPtx(kernel);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${kernel.name}-${createHash("sha1").update(ptx).digest("hex").slice(0, 10)}.ptx`), ptx);
}

/**
 * Registers tests once per device. `test(name, [{ large }], body)` gives `body` a scope that ends with the test.
 * Large tests leave out the slow set-ups.
 */
export function onEveryDevice(title, register) {
  for (const setup of SETUPS) {
    const leftOut = chosen && !chosen.includes(setup.title) && "left out by VOXKILN_TEST_DEVICES";
    const skip = leftOut || missing.find(({ kind }) => kind === setup.kind)?.cause;
    if (skip) {
      test(`${title} on ${setup.title}`, { skip });
      continue;
    }
    describe(`${title} on ${setup.title}`, () => {
      register((name, ...rest) => {
        const [{ large }, body] = rest.length === 1 ? [{}, ...rest] : rest;
        if (large && setup.isSlow) return;
        test(name, async (t) => {
          const scope = (await openWith(setup.kind, [], setup.options)).scope();
          scope.engine.observer.compiled = savePtx;
          try {
            await body(scope, t);
          } finally {
            scope.dispose();
          }
        });
      });
    });
  }
}
