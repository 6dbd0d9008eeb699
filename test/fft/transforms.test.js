import assert from "node:assert/strict";
import { fft, fft2, fftn, ifft, ifftn, irfft, irfftn, rfft, rfftn } from "voxkiln/fft";
import { MOST_TABLES } from "../../dist/fft/table-cache.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { loadCases } from "../support/fixtures.js";
import { download, filled } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { asView, VIEW_KINDS } from "../support/views.js";
import { assertClose, describeArray, noise, onEveryFft, TRANSFORMS } from "./support.js";

/** With cuFFT, the caches and the kernels are others. */
const OWN_KERNELS = { once: true, kinds: ["cpu", "webgpu"] };

/** A few frequencies of each line along the middle of three axes, summed as the definition says and as computed. */
function sampleSpectrum(signal, spectrum) {
  const [outer, length, inner] = signal.shape;
  const kept = spectrum.shape[1];
  const parts = signal.dtype.startsWith("complex") ? 2 : 1;
  const [actual, expected] = [[], []];
  for (const frequency of new Set([0, 1, 7, kept / 3, kept / 2, 0.9 * kept, kept - 1].map((at) => (at | 0) % kept))) {
    for (let line = 0; line < outer * inner; line++) {
      const [slab, column] = [Math.floor(line / inner), line % inner];
      const sum = [0, 0];
      for (let sample = 0; sample < length; sample++) {
        const at = parts * ((slab * length + sample) * inner + column);
        const [re, im] = [signal.data[at], parts === 2 ? signal.data[at + 1] : 0];
        const angle = (-2 * Math.PI * ((sample * frequency) % length)) / length;
        sum[0] += re * Math.cos(angle) - im * Math.sin(angle);
        sum[1] += re * Math.sin(angle) + im * Math.cos(angle);
      }
      const at = 2 * ((slab * kept + frequency) * inner + column);
      actual.push(...spectrum.data.subarray(at, at + 2));
      expected.push(...sum);
    }
  }
  return [actual, expected].map((data) => ({ data, shape: [data.length], dtype: spectrum.dtype }));
}

async function assertTransformsAndBack(device, shape, dtype) {
  const [forward, inverse] = dtype.startsWith("complex") ? [fft, ifft] : [rfft, irfft];
  const signal = noise(shape, dtype);
  const spectrum = forward(device.array(signal), { axis: 1 });
  assertClose(...sampleSpectrum(signal, await download(spectrum)));
  assertClose(await download(inverse(spectrum, { axis: 1, n: shape[1] })), signal);
}

const LINES = {
  "all lengths up to 40": Array.from({ length: 40 }, (_, index) => [3, index + 1, 1]),
  "more lines than a block holds": [
    [70, 64, 1],
    [2, 512, 19],
    [300, 2, 3],
  ],
  "every radix at once": [[2, 30_030, 1]],
  "lengths around what a block holds": [1024, 2048, 4096, 8192].flatMap((length) => [
    [2, length, 1],
    [1, length, 3],
  ]),
  "long lengths with a large prime factor": [
    [2, 1021, 2],
    [1, 2 * 5003, 1],
  ],
};

onEveryFft("transforms", (test) => {
  for (const { operation, a, options, expected } of loadCases("transforms", "fft")) {
    const name = `${operation} of ${describeArray(a)} with ${JSON.stringify(options)} equals NumPy`;
    test(name, { dtypes: [a.dtype] }, async (device) => {
      assertClose(await download(TRANSFORMS[operation](device.array(a), options)), expected);
    });
  }

  for (const [name, shapes] of Object.entries(LINES)) {
    for (const dtype of ["complex64", "float32"]) {
      test(`follow the definition and invert, for ${name} in ${dtype}`, async (device) => {
        for (const shape of shapes) await assertTransformsAndBack(device, shape, dtype);
      });
    }
  }

  test("keep double precision over several passes", { dtypes: ["float64"], once: true }, async (device) => {
    await assertTransformsAndBack(device, [1, 100_003, 1], "complex128");
    await assertTransformsAndBack(device, [2, 2 ** 14, 2], "float64");
  });

  test("stay accurate for a prime above a million", { large: true, slow: true }, async (device) => {
    await assertTransformsAndBack(device, [1, 1_000_003, 1], "complex64");
  });

  test("take any view", { once: true }, async (device) => {
    const signal = noise([4, 2, 8], "float32");
    const expected = await download(rfftn(device.array(signal)));
    for (const kind of VIEW_KINDS) {
      assertClose(await download(rfftn(asView(device, signal, kind))), expected);
      assertClose(await download(irfftn(asView(device, expected, kind))), signal);
    }
  });

  test("keep a NaN to its own line", async (device) => {
    const signal = noise([3, 16], "float32");
    const clean = await rfft(device.array(signal)).read();
    signal.data[20] = Number.NaN;
    const spoilt = await rfft(device.array(signal)).read();
    assert.ok(Number.isNaN(spoilt[18]));
    assert.deepEqual([spoilt.slice(0, 18), spoilt.slice(36)], [clean.slice(0, 18), clean.slice(36)]);
  });

  test("leave their input and the device's memory as they were", async (device) => {
    for (const transform of [fftn, ifftn, irfftn])
      await assertLeavesNoTrace(device, { a: noise([4, 53, 9], "complex64") }, ({ a }) => transform(a));
    await assertLeavesNoTrace(device, { a: noise([4, 8], "float32") }, ({ a }) => rfftn(a));
  });

  test("outlive the scope of their first call, and their place in the cache", OWN_KERNELS, async (device) => {
    const signal = noise([59], "complex64");
    const scope = device.scope();
    const expected = await download(fft(scope.array(signal)));
    scope.dispose();
    const a = device.array(signal);
    const queued = fft(a);
    for (let n = 60; n < 60 + MOST_TABLES; n++) fft(a, { n }).dispose();
    assert.deepEqual(await download(queued), expected);
    assert.deepEqual(await download(fft(a)), expected);
  });

  test("compile nothing for another length of the same kind", OWN_KERNELS, (device) => {
    const a = device.array(noise([2, 8], "complex64"));
    for (const n of [16, 60, 17]) fft(a, { n });
    const compiled = [];
    device.engine.observer.compiled = ({ name }) => compiled.push(name);
    for (const n of [2, 512, 45, 1000, 19, 131]) fft(a, { n });
    assert.deepEqual(compiled, []);
  });

  test("refuse what has no samples or too few axes, and a complex signal as a real one", async (device) => {
    await assertRefuses(() => fft(device.zeros([2, 0])), "fft", "`a`", "\\[2, 0\\]", "`n`");
    await assertRefuses(() => irfft(device.zeros([3, 1])), "irfft", "`a`", "at least 2");
    await assertRefuses(() => fft(device.zeros([])), "fft", "`a`");
    await assertRefuses(() => fft2(device.zeros([4])), "fft2", "`a`", "\\[4\\]");
    await assertRefuses(() => rfft(device.zeros([4], { dtype: "complex64" })), "rfft", "`a`", "real");
  });

  testBadInput(test, {
    operation: "fft",
    call: ({ a, ...options }) => fft(a, options),
    valid: { a: filled([2, 4], "float32", 1) },
    invalid: { n: [0, 2.5, "4"], axis: [2, [0]], norm: ["none"], axes: [[0]] },
  });

  testBadInput(test, {
    operation: "rfftn",
    call: ({ a, ...options }) => rfftn(a, options),
    valid: { a: filled([2, 4], "float32", 1) },
    invalid: { s: [4, [0, 4], [2, 2, 2], []], axes: [[0, 0], [2], []], n: [4] },
  });
});
