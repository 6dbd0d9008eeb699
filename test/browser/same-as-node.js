import assert from "node:assert/strict";
import { runOperations } from "./app/operations.js";

let inNode;

/** Checks what `runOperations` gave in a browser. */
export async function assertSameAsNode({ exact, blurred }) {
  inNode ??= await runOperations("cpu");
  assert.equal(inNode.exact.spots[0], 9);
  assert.deepEqual(exact, inNode.exact);
  assert.ok(inNode.blurred.every((value, voxel) => Math.abs(blurred[voxel] - value) <= 1e-5 * value));
}
