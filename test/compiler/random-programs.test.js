import { hasLooseFloats, widestFloat } from "../support/features.js";
import { uniformNoise, withScattered } from "../support/generators.js";
import { filled } from "../support/host-arrays.js";
import { INPUT_LENGTH, OUTPUT_ROWS, randomProgram } from "./random-program.js";
import { assertMatchesJavaScript, inEveryMode } from "./support.js";

/** After a change to the compiler, it pays to run some thousands. */
const PROGRAMS = Number(process.env.VOXKILN_RANDOM_PROGRAMS ?? 40);

function programFor(device, seed, options) {
  return randomProgram(seed, { ...options, wideType: widestFloat(device), isExact: !hasLooseFloats(device) });
}

function argumentsFor(seed, threads) {
  const ints = uniformNoise([INPUT_LENGTH], { seed, dtype: "int32", low: -3, high: 9 });
  const floats = withScattered(uniformNoise([INPUT_LENGTH], { seed, low: -4, high: 4 }), NaN, { share: 0.05, seed: 1 });
  const outputs = ["int32", "float32"].map((dtype) => filled([OUTPUT_ROWS, threads], dtype, 1));
  return [ints, floats, ...outputs, filled([4], "int32", 0), seed % 4, 1.25];
}

inEveryMode("random programs", (test) => {
  test("threads on their own do what JavaScript does", async (run) => {
    for (let seed = 0; seed < PROGRAMS; seed++) {
      await assertMatchesJavaScript(
        run,
        programFor(run.device, seed, { hasGroups: false }),
        [23],
        argumentsFor(seed, 23),
      );
    }
  });

  test("groups with barriers do what JavaScript does", async (run) => {
    for (let seed = 0; seed < PROGRAMS / 2; seed++) {
      const groupSize = [8, 6, 48][seed % 3];
      const source = programFor(run.device, seed, { hasGroups: true });
      await assertMatchesJavaScript(run, source, [48], argumentsFor(seed, 48), { groupSize });
    }
  });
});
