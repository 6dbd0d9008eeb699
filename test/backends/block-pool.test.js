import assert from "node:assert/strict";
import { test } from "node:test";
import { BlockPool } from "../../dist/backends/gpu/block-pool.js";

function poolOf(capacity) {
  const held = new Map();
  let next = 0;
  const pool = new BlockPool({
    acquire(bytes) {
      if ([...held.values()].reduce((sum, size) => sum + size, bytes) > capacity) return undefined;
      held.set(next, bytes);
      return next++;
    },
    release: (address) => assert.ok(held.delete(address)),
  });
  return { pool, held };
}

test("a block is at most an eighth larger than asked for", () => {
  const { pool } = poolOf(Infinity);
  for (const wanted of [0, 1, 512, 513, 4097, 2 ** 20, 2 ** 20 + 1, 3e6, 2 ** 33 + 1]) {
    const { bytes } = pool.take(wanted);
    assert.ok(bytes > 0 && bytes >= wanted && bytes <= Math.max(wanted * 1.125, wanted + 512), `${wanted}: ${bytes}`);
  }
});

test("a block that was given back serves the next request of about its size, once", () => {
  const { pool, held } = poolOf(Infinity);
  const block = pool.take(1_000_000);
  pool.give(block);
  assert.notEqual(pool.take(100_000), block);
  assert.equal(pool.take(1_000_100), block);
  assert.notEqual(pool.take(1_000_000), block);
  assert.equal(held.size, 3);
});

test("idle blocks are released when room runs out", () => {
  const { pool, held } = poolOf(10_240);
  const [kept, idle] = [pool.take(2048), pool.take(4096)];
  pool.give(idle);
  const large = pool.take(8192);
  assert.deepEqual([...held.keys()], [kept.handle, large.handle]);
  assert.equal(pool.take(4096), undefined);
});

test("a full device is never asked for a block of no bytes", () => {
  const asked = [];
  const pool = new BlockPool({ acquire: (bytes) => void asked.push(bytes), release() {} });
  assert.equal(pool.take(0), undefined);
  assert.deepEqual([...new Set(asked)], [512]);
});

test("the last of the memory is not lost to rounding", () => {
  assert.equal(poolOf(2 ** 20 + 512).pool.take(2 ** 20 + 1).bytes, 2 ** 20 + 512);
});
