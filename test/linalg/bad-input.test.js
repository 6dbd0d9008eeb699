import assert from "node:assert/strict";
import { LinAlgError } from "voxkiln";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { isSoftwareAdapter, onEveryDevice } from "../support/devices.js";
import { filled, fromPoints } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { linalg, onEverySetup } from "./support.js";

const { cholesky, inv, lstsq, matmul, norm, solve } = linalg;
const OF_ONE = ["inv", "det", "slogdet", "cholesky", "qr", "svd", "svdvals", "eigh", "eigvalsh", "pinv"];
/** Matrices of these sizes run in registers and in our blocked kernels. */
const ownSizes = (device) => [3, isSoftwareAdapter(device) ? 6 : 20];
const VENDOR_SIZE = 260;

/** Two by two positive definite matrices, whose entries `spoil` may replace in the one at [1, 0]. */
function batchOf(size, spoil = () => undefined) {
  return fromPoints([2, 2, size, size], "float32", ([first, second, i, j]) => {
    const sound = i === j ? 4 : 1 / (1 + i + j) ** 2;
    return (first === 1 && second === 0 ? spoil(i, j) : undefined) ?? sound;
  });
}

async function assertFaults(device, call, pattern, index = [1, 0]) {
  // The garbage collector may free earlier arrays meanwhile.
  const { liveBytes } = device.memory();
  await assert.rejects(call, (error) => {
    assert.ok(error instanceof LinAlgError, error.stack);
    assert.match(error.message, pattern);
    assert.deepEqual(error.index, index);
    return true;
  });
  assert.ok(device.memory().liveBytes <= liveBytes, "the failed call left memory behind");
}

onEverySetup("bad matrices", (test) => {
  const atEverySize = (name, options, check) => {
    test(name, options, async (device) => {
      for (const size of ownSizes(device)) await check(device, size);
    });
    test(`${name}, at a size for a vendor's library`, { large: true, kinds: ["cuda"] }, (device) =>
      check(device, VENDOR_SIZE),
    );
  };

  atEverySize("a singular one is named by its place", {}, async (device, size) => {
    const b = device.ones([size]);
    const spoilers = [(i) => (i === 1 ? 0 : undefined), (i, j) => (i % (size - 1) === 0 ? j + 7 : undefined)];
    for (const spoil of spoilers) {
      const a = device.array(batchOf(size, spoil));
      await assertFaults(device, () => inv(a), /inv: The matrix at \[1, 0\] of `a` is singular/);
      await assertFaults(device, () => solve(a, b), /singular/);
      const alone = a.slice(1, 0);
      await assertFaults(device, () => solve(alone, b), /solve: `a` is singular/, []);
    }
  });

  test("a matrix that is singular but for rounding is refused", async (device) => {
    const a = device.array(fromPoints([3, 3], "float32", ([i, j]) => 1 + 3 * i + j));
    await assertFaults(device, () => inv(a), /singular/, []);
    const laplacian = device.array(fromPoints([5, 5], "float32", ([i, j]) => 5 * (i === j) - 1));
    await assertFaults(device, () => inv(laplacian), /singular/, []);
  });

  test("a place is one in the argument, however it is broadcast", async (device) => {
    const [a, b, unknown] = [device.array([[[2]], [[0]]]), device.ones([3, 2, 1, 1]), device.array([NaN])];
    await assertFaults(device, () => solve(a, b), /at \[1\] of `a`/, [1]);
    await assertFaults(device, () => solve(b, unknown), /solve: `b` holds NaN/, []);
  });

  atEverySize("one that is not positive definite is named by its place", {}, async (device, size) => {
    const a = device.array(batchOf(size, (i, j) => (i === size - 2 && j === i ? -1 : undefined)));
    for (const upper of [false, true])
      await assertFaults(device, () => cholesky(a, { upper }), /not positive definite/);
  });

  atEverySize("NaN and infinity are named by their place", {}, async (device, size) => {
    const sound = device.array(batchOf(size));
    for (const bad of [NaN, -Infinity]) {
      const a = device.array(batchOf(size, (i, j) => (i === 2 && j === 1 ? bad : undefined)));
      for (const name of OF_ONE) await assertFaults(device, () => linalg[name](a), /`a` holds NaN or infinity/);
      for (const fit of [solve, lstsq]) {
        await assertFaults(device, () => fit(a, sound), /`a` holds NaN/);
        await assertFaults(device, () => fit(sound, a), /`b` holds NaN/);
      }
      const norms = norm(a, { ord: 2, axis: [2, 3] });
      assert.deepEqual([...(await norms.read())].map(Number.isNaN), [false, false, true, false]);
    }
  });

  atEverySize("no function changes its input or keeps memory", { once: true }, async (device, size) => {
    for (const name of [...OF_ONE, "solve", "lstsq", "matmul", "dot", "norm", "cov"]) {
      await assertLeavesNoTrace(device, { a: batchOf(size) }, async ({ a }) => {
        const result = await linalg[name](...Array(linalg[name].length).fill(a));
        for (const array of result.dtype ? [result] : Object.values(result)) {
          await array.read();
          array.dispose();
        }
      });
    }
  });
});

onEveryDevice("linalg's arguments", (register) => {
  const test = (name, ...rest) => register(name, { once: true, kinds: ["cpu"] }, rest.at(-1));
  const [square, wide, vector, scalar] = [[3, 3], [2, 3], [3], []].map((shape) =>
    fromPoints(shape, "float32", ([i, j]) => Number(i === j)),
  );

  test("shapes that do not match are both shown", async (device) => {
    for (const name of ["matmul", "dot", "solve", "lstsq"])
      await assertRefuses(() => linalg[name](device.ones([3, 3]), device.ones([4, 2])), name, "3, 3", "4, 2");
    await assertRefuses(() => matmul(device.ones([2, 3, 3]), device.ones([5, 3, 3])), "matmul", "2, 3, 3", "5, 3, 3");
    await assertRefuses(() => linalg.cov(device.ones([2, 3]), { y: device.ones([4]) }), "cov", "2, 3", "4");
  });

  const refusals = {
    matmul: [
      { a: square, b: square },
      { a: [scalar], b: [scalar], out: [wide, filled([3, 3], "int32", 0)] },
    ],
    solve: [
      { a: square, b: vector },
      { a: [wide, vector], b: [scalar] },
    ],
    lstsq: [
      { a: square, b: vector },
      { a: [vector], rcond: [-1, NaN, "warn"] },
    ],
    cholesky: [{ a: square }, { a: [wide], upper: [1] }],
    qr: [{ a: wide }, { a: [vector], mode: ["raw"] }],
    svd: [{ a: wide }, { a: [vector], fullMatrices: [0], computeUv: ["no"] }],
    eigh: [{ a: square }, { a: [wide], uplo: ["lower"] }],
    norm: [{ a: wide }, { ord: [3, "inf"], axis: [2, [0, 0]] }],
    cov: [{ m: wide }, { m: [scalar], ddof: [-1], rowvar: [0], bias: [1], y: [3] }],
  };
  for (const [operation, [valid, invalid]] of Object.entries(refusals)) {
    const call = ({ a, m, b, ...options }) => linalg[operation](...[a, m, b].filter(Boolean), options);
    testBadInput((name, ...rest) => test(`${operation} ${name}`, ...rest), { operation, call, valid, invalid });
  }
});
