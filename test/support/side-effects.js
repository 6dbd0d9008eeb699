import assert from "node:assert/strict";
import { assertArraysEqual } from "./assertions.js";
import { download, uploadOptions } from "./host-arrays.js";

/**
 * `call` leaves its inputs as they were and holds no memory but its result. It gets `inputs`, host arrays by name, on
 * the device, and returns the device array that it made, if any.
 */
export async function assertLeavesNoTrace(device, inputs, call) {
  const arrays = uploadOptions(device, inputs);
  const { liveBytes } = device.memory();
  const result = await call(arrays);
  // Memory that queued work still uses may count as live until it has run.
  await result?.read();
  result?.dispose();
  assert.equal(device.memory().liveBytes, liveBytes, "the call left memory behind");
  for (const [subject, array] of Object.entries(arrays)) {
    assertArraysEqual(await download(array), inputs[subject], { subject });
    // Left to the garbage collector, it would change the count during a later call.
    array.dispose();
  }
}
