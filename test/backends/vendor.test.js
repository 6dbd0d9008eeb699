import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { kernel, openDevice } from "voxkiln";
import { blasOf } from "../../dist/array/vendor/blas.js";
import { fftOf } from "../../dist/array/vendor/fft.js";
import { queueRoutine } from "../../dist/array/vendor/queue.js";
import { solverOf } from "../../dist/array/vendor/solver.js";
import { onEveryDevice, onVendorLibraries } from "../support/devices.js";
import {
  adjoint,
  benchFor,
  diagonal,
  fourier,
  identity,
  mapMatrix,
  product,
  scaled,
  transposed,
} from "./vendor-support.js";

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

  each("trsm solves from either side", async ({ sample, rowMajor, close }, device) => {
    for (const [side, uplo, op, unitDiagonal] of [
      ["left", "lower", "none", true],
      ["left", "upper", "conjugateTranspose", false],
      ["right", "lower", "transpose", false],
      ["right", "upper", "none", false],
    ]) {
      const [full, x] = [side === "left" ? sample(2, 2) : sample(3, 3), sample(2, 3)];
      const isRead = (i, j) => (uplo === "lower" ? i >= j : i <= j);
      const half = OPS[op](
        mapMatrix(full, (value, i, j) => (i === j && unitDiagonal ? [1, 0] : isRead(i, j) ? value : [0, 0])),
      );
      const b = rowMajor(side === "left" ? product(half, x) : product(x, half));
      blasOf(device).trsm("test", { side, uplo, unitDiagonal, m: 2, n: 3, a: { ...rowMajor(full), op }, b, alpha: 2 });
      close(await b.read(), [scaled(x, 2)]);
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

onVendorLibraries("solver", ["solver"], (test) => {
  const each = forDTypes(test, DTYPES);
  const assertInfo = async (info, ...expected) => assert.deepEqual(await info.read(), expected);

  each("getrf and getrs solve", async ({ sample, columnMajor, integers, close }, device) => {
    const [matrix, x] = [sample(3, 3).reverse(), sample(3, 2)];
    const [a, pivots, info] = [columnMajor(matrix), integers(3), integers(1)];
    const factors = { n: 3, a: a.view, lda: a.leading, pivots: pivots.view, info: info.view };
    solverOf(device).getrf("test", { m: 3, ...factors });
    await assertInfo(info, 0);
    assert.equal((await pivots.read())[0], 3);
    for (const [op, apply] of Object.entries(OPS)) {
      const b = columnMajor(product(apply(matrix), x));
      solverOf(device).getrs("test", { ...factors, op, nrhs: 2, b: b.view, ldb: b.leading });
      close(await b.read(), [x]);
    }
  });

  each("getrf and potrf report the column that failed", async ({ columnMajor, integers }, device) => {
    for (const routine of ["getrf", "potrf"]) {
      const [a, pivots, info] = [columnMajor(diagonal([1, 0])), integers(2), integers(1)];
      solverOf(device)[routine]("test", {
        m: 2,
        n: 2,
        uplo: "lower",
        a: a.view,
        lda: a.leading,
        pivots: pivots.view,
        info: info.view,
      });
      await assertInfo(info, 2);
    }
  });

  each("potrf factors either half", async ({ hermitian, columnMajor, integers, close }, device) => {
    for (const uplo of ["lower", "upper"]) {
      const matrix = hermitian(3);
      const half = (whole) =>
        mapMatrix(whole, (value, i, j) => ((uplo === "lower" ? i >= j : i <= j) ? value : [0, 0]));
      const [a, info] = [columnMajor(half(matrix)), integers(1)];
      solverOf(device).potrf("test", { uplo, n: 3, a: a.view, lda: a.leading, info: info.view });
      await assertInfo(info, 0);
      const factor = half((await a.read())[0]);
      close(uplo === "lower" ? product(factor, adjoint(factor)) : product(adjoint(factor), factor), matrix);
    }
  });

  each("geqrf and orgqr give Q and R", async ({ sample, columnMajor, integers, close }, device) => {
    const matrix = sample(4, 3);
    const [a, tau, info] = [columnMajor(matrix), columnMajor(sample(3, 1)), integers(1)];
    const call = { m: 4, n: 3, k: 3, a: a.view, lda: a.leading, tau: tau.view, info: info.view };
    solverOf(device).geqrf("test", call);
    const r = mapMatrix((await a.read())[0].slice(0, 3), (value, i, j) => (i <= j ? value : [0, 0]));
    solverOf(device).orgqr("test", call);
    const [q] = await a.read();
    close(product(q, r), matrix);
    close(product(adjoint(q), q), identity(3));
    await assertInfo(info, 0);
  });

  for (const [routine, batch] of Object.entries({ syevd: 1, syevjBatched: 2, syevBatched: 2 })) {
    each(`${routine} diagonalises`, async ({ hermitian, columnMajor, integers, reals, close }, device, t) => {
      if (!solverOf(device)[routine]) return t.skip("this cuSOLVER is too old");
      const matrices = Array.from({ length: batch }, () => hermitian(3));
      const solve = async (vectors, uplo) => {
        const [a, w, info] = [columnMajor(...matrices), reals(3 * batch), integers(batch)];
        solverOf(device)[routine]("test", {
          vectors,
          uplo,
          n: 3,
          a: a.view,
          lda: a.leading,
          w: w.view,
          info: info.view,
          batch,
        });
        await assertInfo(info, ...Array(batch).fill(0));
        return [await w.read(), await a.read()];
      };
      const [values, vectors] = await solve(true, "lower");
      for (const [at, v] of vectors.entries()) {
        const own = values.slice(3 * at, 3 * at + 3).sort((x, y) => x - y);
        close(product(product(v, diagonal(own)), adjoint(v)), matrices[at]);
      }
      close((await solve(false, "upper"))[0], values);
    });
  }

  for (const [routine, batch] of Object.entries({ gesvd: 1, gesvdj: 1, gesvdp: 1, gesvdjBatched: 2 })) {
    each(`${routine} decomposes`, async ({ sample, columnMajor, integers, reals, close }, device, t) => {
      if (!solverOf(device)[routine]) return t.skip("this cuSOLVER is too old");
      const matrices = Array.from({ length: batch }, () => sample(4, 3));
      const room = (rows, columns) => columnMajor(...matrices.map(() => sample(rows, columns)));
      const solve = async (vectors, factors) => {
        const [a, s, info] = [columnMajor(...matrices), reals(3 * batch), integers(batch)];
        const call = { vectors, m: 4, n: 3, a: a.view, lda: a.leading, s: s.view, info: info.view, batch, ...factors };
        assert.equal(solverOf(device)[routine]("test", call), routine === "gesvdp" ? 0 : undefined);
        await assertInfo(info, ...Array(batch).fill(0));
        return s.read();
      };
      const valuesAlone = await solve("none");
      for (const [vectors, columns] of Object.entries(batch > 1 ? { full: 4 } : { full: 4, thin: 3 })) {
        const [u, v] = [room(4, columns), room(3, 3)];
        const right = routine === "gesvd" ? { vt: v.view, ldvt: v.leading } : { v: v.view, ldv: v.leading };
        const values = await solve(vectors, { u: u.view, ldu: u.leading, ...right });
        close(values, valuesAlone);
        const [lefts, rights] = [await u.read(), await v.read()];
        for (const [at, left] of lefts.entries()) {
          const vt = right.vt ? rights[at] : adjoint(rights[at]);
          const own = values.slice(3 * at, 3 * at + 3).sort((x, y) => y - x);
          close(
            product(
              product(
                left.map((row) => row.slice(0, 3)),
                diagonal(own),
              ),
              vt,
            ),
            matrices[at],
          );
          close(product(adjoint(left), left), identity(columns));
        }
      }
    });
  }

  for (const routine of ["syevjBatched", "syevBatched", "gesvdjBatched"]) {
    test(`${routine} takes more matrices than one call of the library does`, async (device, t) => {
      if (!solverOf(device)[routine]) return t.skip("this cuSOLVER is too old");
      const batch = 70_000;
      const { reals, integers, close } = benchFor(device, "float64");
      const matrices = Array.from({ length: batch }, (_, at) => [2, 0, 0, 1].map((value) => value + value * (at % 7)));
      const a = device.array(Float64Array.from(matrices.flat())).viewFor("test");
      const [values, u, v, info] = [reals(2 * batch), reals(4 * batch), reals(4 * batch), integers(batch)];
      const isSvd = routine === "gesvdjBatched";
      const own = isSvd
        ? { vectors: "full", m: 2, s: values.view, u: u.view, v: v.view }
        : { vectors: true, uplo: "lower", w: values.view };
      solverOf(device)[routine]("test", { n: 2, a, lda: 2, info: info.view, batch, ...own });
      close(
        await values.read(),
        matrices.map(([large, , , small]) => (isSvd ? [large, small] : [small, large])),
      );
      assert.deepEqual(new Set(await info.read()), new Set([0]));
      if (isSvd) for (const factor of [u, v]) close((await factor.read()).slice(-4).map(Math.abs), [1, 0, 0, 1]);
    });
  }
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
