import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { kernel, openDevice } from "voxkiln";
import { cholesky, eigh, inv, matmul, qr } from "voxkiln/linalg";
import { blasOf } from "../../dist/array/vendor/blas.js";
import { fftOf } from "../../dist/array/vendor/fft.js";
import { queueRoutine } from "../../dist/array/vendor/queue.js";
import { solverOf } from "../../dist/array/vendor/solver.js";
import { onEveryDevice, onVendorLibraries } from "../support/devices.js";
import { adjoint, benchFor, fourier, mapMatrix, product, scaled, transposed } from "./vendor-support.js";

const DTYPES = ["float32", "float64", "complex64", "complex128"];
const OPS = { none: (matrix) => matrix, transpose: transposed, conjugateTranspose: adjoint };

const forDTypes = (test, dtypes) => (name, body) => {
  for (const dtype of dtypes) test(`${name}, ${dtype}`, (device, t) => body(benchFor(device, dtype), device, t));
};

onVendorLibraries("blas", ["blas"], (test) => {
  const each = forDTypes(test, DTYPES);

  each("gemm takes every transposition", async ({ sample, rowMajor, close }, device) => {
    const [left, right, before] = [sample(2, 3), sample(3, 4), sample(2, 4)];
    const expected = mapMatrix(product(left, right), ([re, im], i, j) => [
      2 * re - before[i][j][0],
      2 * im - before[i][j][1],
    ]);
    for (const opA of Object.keys(OPS)) {
      for (const opB of Object.keys(OPS)) {
        const a = { ...rowMajor(OPS[opA](left)), op: opA };
        const b = { ...rowMajor(OPS[opB](right)), op: opB };
        const c = rowMajor(before);
        blasOf(device).gemm("test", { m: 2, n: 4, k: 3, a, b, c, alpha: 2, beta: -1 });
        close(await c.read(), [expected]);
      }
    }
  });

  each("gemm repeats an operand over a batch", async ({ sample, rowMajor, close }, device) => {
    const [lefts, right] = [[sample(1, 3), sample(1, 3)], sample(3, 2)];
    const unread = mapMatrix(sample(1, 2), () => [Number.NaN, 0]);
    const [a, b, c] = [
      { ...rowMajor(...lefts), leading: 0 },
      { ...rowMajor(right), batchStride: 0 },
      rowMajor(unread, unread),
    ];
    blasOf(device).gemm("test", { m: 1, n: 2, k: 3, a, b, c, batch: 2 });
    close(
      await c.read(),
      lefts.map((left) => product(left, right)),
    );
  });

  each("trsm reads one half", async ({ sample, rowMajor, close }, device) => {
    for (const [uplo, op, unitDiagonal] of [
      ["lower", "none", true],
      ["upper", "conjugateTranspose", false],
      ["lower", "transpose", false],
    ]) {
      const [full, x] = [sample(2, 2), sample(2, 3)];
      const isRead = (i, j) => (uplo === "lower" ? i >= j : i <= j);
      const half = OPS[op](
        mapMatrix(full, (value, i, j) => (i === j && unitDiagonal ? [1, 0] : isRead(i, j) ? value : [0, 0])),
      );
      const b = rowMajor(product(half, x));
      blasOf(device).trsm("test", { uplo, unitDiagonal, m: 2, n: 3, a: { ...rowMajor(full), op }, b });
      close(await b.read(), [x]);
    }
  });

  test("float32 keeps all of its bits, even with NVIDIA_TF32_OVERRIDE", () => {
    const script = `
      import { openDevice } from "voxkiln";
      import { blasOf } from "./dist/array/vendor/blas.js";
      const [device, n] = [await openDevice("cuda"), 512];
      const square = (valueAt) => device.array(Float32Array.from({ length: n * n }, (_, at) => valueAt(at)));
      const arrays = [square(() => 1 + 2 ** -20), square((at) => Number(at % (n + 1) === 0)), square(() => 0)];
      const [a, b, c] = arrays.map((array) => ({ view: array.viewFor("test"), leading: n }));
      blasOf(device).gemm("test", { m: n, n, k: n, a, b, c });
      console.log(String([...new Set(await arrays[2].read())]));`;
    for (const NVIDIA_TF32_OVERRIDE of [undefined, "1"]) {
      const options = {
        cwd: new URL("../..", import.meta.url),
        env: { ...process.env, NVIDIA_TF32_OVERRIDE },
        encoding: "utf8",
      };
      const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], options);
      assert.deepEqual([status, stdout.trim()], [0, String(1 + 2 ** -20)], stderr);
    }
  });

  test("the option turns the libraries off for its own device alone", async (device) => {
    const plain = await openDevice(device.id, { vendorLibraries: false });
    assert.deepEqual([blasOf(plain), solverOf(plain), fftOf(plain)], [undefined, undefined, undefined]);
    assert.equal((await openDevice(device.id)).engine, device.engine);
  });
});

// test/linalg judges the results. This shows that they come from the libraries.
onVendorLibraries("linalg", ["blas", "solver"], (test) => {
  test("hands large matrices over, and keeps small ones", async (device, t) => {
    const seen = new Set();
    device.engine.observer.launching = (name, launch) => {
      seen.add(name);
      launch();
    };
    t.after(() => delete device.engine.observer.launching);
    const routinesAt = async (side) => {
      for (const operation of [inv, cholesky, qr, eigh, (a) => matmul(a, a)]) await operation(device.eye(side));
      return [...seen].filter((name) => name.includes(".")).sort();
    };
    assert.deepEqual(await routinesAt(20), []);
    const solvers = ["geqrf", "getrf", "potrf", "syevd"].map((name) => `solver.${name}`);
    assert.deepEqual(await routinesAt(200), ["blas.gemm", "blas.trsm", ...solvers]);
  });
});

onVendorLibraries("fft", ["fft"], (test) => {
  const each = forDTypes(test, ["complex64", "complex128"]);
  const SHAPE = [2, 3, 4, 5];
  const lastAxes = (rank) => [1, 2, 3].slice(-rank);

  each("complex transforms go both ways, also in place", async ({ sample, packed, close }, device) => {
    const [values] = sample(1, 120);
    for (const rank of [1, 2, 3]) {
      const [input, output] = [packed(values, SHAPE), packed(values, SHAPE)];
      assert.ok(fftOf(device).complex("test", input.view, output.view, { rank, inverse: false }));
      close(await output.read(), fourier(values, SHAPE, lastAxes(rank), -1));
      assert.ok(fftOf(device).complex("test", input.view, input.view, { rank, inverse: true }));
      close(await input.read(), fourier(values, SHAPE, lastAxes(rank), 1));
    }
  });

  each("any one axis is transformed", async ({ sample, packed, close }, device) => {
    const [values] = sample(1, 120);
    for (const axis of SHAPE.keys()) {
      const [input, output] = [packed(values, SHAPE), packed(values, SHAPE)];
      assert.ok(fftOf(device).complexAlong("test", input.view, output.view, { axis, inverse: false }));
      close(await output.read(), fourier(values, SHAPE, [axis], -1));
    }
  });

  each("real transforms go there and back", async ({ real, packed, close }, device) => {
    const [values] = real.sample(1, 120);
    for (const [rank, count] of [
      [1, 5],
      [2, 20],
      [3, 60],
    ]) {
      const [input, spectrum] = [real.packed(values, SHAPE), packed(values.slice(0, 72), [2, 3, 4, 3])];
      assert.ok(fftOf(device).realToComplex("test", input.view, spectrum.view, { rank }));
      close(
        await spectrum.read(),
        fourier(values, SHAPE, lastAxes(rank), -1).filter((_, at) => at % 5 < 3),
      );
      close(await input.read(), values);
      assert.ok(fftOf(device).complexToReal("test", spectrum.view, input.view, { rank }));
      close(await input.read(), scaled([values], count));
    }
  });

  test("misaligned and strided views are left to the caller", (device) => {
    const { real, sample, packed } = benchFor(device, "complex64");
    const [signal, spectrum] = [real, { packed }].map((bench) => bench.packed(sample(1, 8)[0], [8]).view);
    assert.equal(fftOf(device).realToComplex("test", signal.sliced(0, 1, 6), spectrum.with([4]), { rank: 1 }), false);
    assert.equal(
      fftOf(device).realToComplex("test", signal.sliced(0, 0, 4, 2), spectrum.with([3]), { rank: 1 }),
      false,
    );
  });

  test("results stay right when plans are dropped and made again", async (device) => {
    const { sample, packed, close } = benchFor(device, "complex64");
    const runs = Array.from({ length: 45 }, (_, turn) => {
      const shape = [1 + (turn % 40), 4];
      const [values] = sample(1, 4 * shape[0]);
      const array = packed(values, shape);
      assert.ok(fftOf(device).complex("test", array.view, array.view, { rank: 1, inverse: false }));
      return [array, fourier(values, shape, [1], -1)];
    });
    for (const [array, expected] of runs) close(await array.read(), expected);
  });
});

onEveryDevice("a vendor's routine", (test) => {
  test("is observed, and passes a fault on to what it writes", { once: true }, async (device, t) => {
    const [faulty, sound, result] = [0, 1, 2].map((value) => device.array([value]));
    kernel((k, out) => {
      out[k.index[0] + 1] = 1;
    }).launch([1], faulty);
    const seen = [];
    device.engine.observer.launching = (name, launch) => {
      seen.push(name);
      launch();
    };
    t.after(() => delete device.engine.observer.launching);
    const queue = (...inputs) => {
      const traffic = { reads: inputs.map((input) => input.viewFor("test")), writes: [result.viewFor("test")] };
      queueRoutine("test", "routine", traffic, () => seen.push("ran"));
    };
    queue(faulty, sound);
    assert.deepEqual(seen, ["routine", "ran"]);
    await assert.rejects(result.read(), { name: "KernelError" });
    assert.equal(await sound.item(), 1);
    queue(sound);
    assert.equal(await result.item(), 2);
  });
});

test("the CPU has no vendor libraries, and is the same device whatever the option", async () => {
  const device = await openDevice("cpu", { vendorLibraries: false });
  assert.deepEqual([blasOf(device), solverOf(device), fftOf(device)], [undefined, undefined, undefined]);
  assert.equal((await openDevice("cpu")).engine, device.engine);
  await assert.rejects(openDevice("cpu", { vendorLibraries: "no" }), {
    name: "ArgumentError",
    argument: "vendorLibraries",
  });
});
