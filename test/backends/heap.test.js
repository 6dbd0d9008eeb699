import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { BUFFER_ALIGNMENT } from "../../dist/backends/contract.js";
import { HEAP_BYTES, Heap } from "../../dist/backends/cpu/heap.js";
import { forAll } from "../support/properties.js";

// Memory that is never touched costs nothing.
const MIB = 2 ** 20;

test("blocks are aligned, backed by memory and apart, and merge again when freed", () => {
  const heap = new Heap();
  const steps = fc.array(
    fc.record({ power: fc.nat(26), extra: fc.nat(200), frees: fc.option(fc.nat(), { freq: 2 }) }),
    {
      minLength: 30,
    },
  );
  return forAll({ steps }, async ({ steps }) => {
    const live = [];
    for (const { power, extra, frees } of steps) {
      const wanted = 2 ** power - 1 + extra;
      const block = heap.allocate(wanted);
      assert.ok(block.bytes >= wanted && block.address + block.bytes <= heap.memory.buffer.byteLength);
      assert.deepEqual([block.address % BUFFER_ALIGNMENT, block.bytes % BUFFER_ALIGNMENT], [0, 0]);
      const overlaps = ({ address, bytes }) => address < block.address + block.bytes && block.address < address + bytes;
      assert.ok(!live.some(overlaps));
      live.push(block);
      if (frees !== null) heap.free(live.splice(frees % live.length, 1)[0]);
    }
    for (const block of live) heap.free(block);
    const whole = heap.allocate(HEAP_BYTES - 1024);
    assert.ok(whole, "the holes did not merge");
    heap.free(whole);
  });
});

test("a hole is filled before the memory grows", () => {
  const heap = new Heap();
  const [first] = [heap.allocate(100 * MIB), heap.allocate(100 * MIB)];
  heap.free(first);
  assert.equal(heap.allocate(90 * MIB).address, first.address);
});

test("a small block that lives on does not split the room for a volume", () => {
  const heap = new Heap();
  const volume = heap.allocate(2048 * MIB);
  heap.allocate(100);
  heap.free(volume);
  assert.ok(heap.allocate(4000 * MIB));
});

test("what does not fit is refused, and the rest still fits", () => {
  const heap = new Heap();
  assert.equal(heap.allocate(HEAP_BYTES + 1), undefined);
  assert.ok(heap.allocate(3000 * MIB));
  assert.equal(heap.allocate(1100 * MIB), undefined);
  assert.ok(heap.allocate(1000 * MIB));
});
