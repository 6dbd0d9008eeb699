import assert from "node:assert/strict";
import { fft, fftconvolve, fftn, irfftn, rfftn } from "voxkiln/fft";
import { assertArraysEqual } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { download } from "../support/host-arrays.js";
import { asView, VIEW_KINDS } from "../support/views.js";
import { withStandIn } from "./stand-in.js";
import { assertClose, noise, TRANSFORMS } from "./support.js";

const ON_CPU = { kinds: ["cpu"], once: true };

onEveryDevice("transforms through a stand-in for the vendor's library", (test) => {
  for (const refuses of [false, true]) {
    test(`equal NumPy and SciPy when it ${refuses ? "refuses" : "takes"} them`, ON_CPU, (device) =>
      withStandIn(device, { refuses }, async (calls) => {
        for (const { operation, a, options, expected } of loadCases("transforms", "fft")) {
          const input = device.array(a);
          assertClose(await download(TRANSFORMS[operation](input, options)), expected);
          assertArraysEqual(await download(input), a);
        }
        for (const { in1, in2, options, expected } of loadCases("convolutions", "fft"))
          assertClose(await download(fftconvolve(device.array(in1), device.array(in2), options)), expected);
        assert.equal(calls.length === 0, refuses);
      }),
    );
  }

  test("give it the caller's array and the result, with no copy of either", ON_CPU, (device) =>
    withStandIn(device, {}, (calls) => {
      const [real, complex] = ["float32", "complex64"].map((dtype) =>
        asView(device, noise([3, 4, 6], dtype), "shifted"),
      );
      for (const [transform, array] of [
        [rfftn, real],
        [fftn, complex],
        [(a) => fft(a, { axis: 0 }), complex],
      ]) {
        const result = transform(array);
        const [{ input, output }, ...others] = calls.splice(0);
        assert.equal(others.length, 0);
        assert.equal(input.storage, array.viewFor("test").storage);
        assert.equal(output.storage, result.viewFor("test").storage);
      }
    }),
  );

  test("give it every kind of view in a form that it takes", ON_CPU, async (device) => {
    const signal = noise([3, 5, 7], "float32");
    const expected = await download(rfftn(device.array(signal)));
    await withStandIn(device, {}, async (calls) => {
      for (const kind of VIEW_KINDS) assertClose(await download(rfftn(asView(device, signal, kind))), expected);
      assert.equal(calls.length, VIEW_KINDS.length);
    });
  });

  test("give its real inverse only the spectrum of a real signal", ON_CPU, async (device) => {
    const spectrum = device.array(noise([2, 4, 5, 4], "complex64"));
    const lengths = [[6], [5, 7], [4, 5, 6], [3, 6, 4], [4, 4, 10]];
    const calls = [];
    await withStandIn(device, {}, (made) => {
      for (const s of lengths) irfftn(spectrum, { s });
      calls.push(...made);
    });
    assert.equal(calls.length, lengths.length);
    for (const { given, result, options } of calls)
      assertClose(await download(given), await download(rfftn(result, options)));
  });
});
