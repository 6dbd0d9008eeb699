import assert from "node:assert/strict";
import { ArgumentError, openDevice } from "voxkiln";
import { filled, uploadOptions } from "./host-arrays.js";

/** `call` throws, or rejects with, an ArgumentError whose message contains the operation and matches each pattern. */
export async function assertRefuses(call, operation, ...patterns) {
  await assert.rejects(
    async () => call(),
    (error) => {
      assert.ok(error instanceof ArgumentError, `expected an ArgumentError, but got ${error.stack}`);
      for (const pattern of [operation, ...patterns]) assert.match(error.message, new RegExp(pattern));
      return true;
    },
  );
}

function describeValue(value) {
  if (value?.data) return `${value.dtype} [${value.shape}]`;
  if (Array.isArray(value)) return `[${value}]`;
  return typeof value === "string" ? `"${value}"` : String(value);
}

/**
 * Registers a test for each way to spoil one argument of a call. `valid` has all its arguments by name, arrays as host
 * arrays; `invalid` lists bad values by name. Each array in `valid` is also passed disposed, left on the host and,
 * unless it is the only one, on another device.
 */
export function testBadInput(test, { operation, call, valid, invalid }) {
  const testRefusal = ({ title, dtype }, name, makeValue, ...patterns) =>
    test(`refuses ${title}`, { dtypes: [dtype] }, async (device, t) => {
      // An array that is uploaded and then replaced would be collected at some point, and change the count.
      const values = { ...uploadOptions(device, { ...valid, [name]: undefined }), [name]: await makeValue(device, t) };
      const { liveBytes } = device.memory();
      await assertRefuses(() => call(values), operation, ...patterns);
      assert.equal(device.memory().liveBytes, liveBytes, "the failed call left memory behind");
    });

  test("accepts the arguments that the refusals start from", async (device) => {
    await assert.doesNotReject(async () => call(uploadOptions(device, valid)));
  });

  for (const [name, values] of Object.entries(invalid)) {
    for (const value of values) {
      const upload = (device) => uploadOptions(device, { value }).value;
      testRefusal({ title: `${describeValue(value)} as ${name}`, dtype: value?.dtype }, name, upload, `\`${name}\``);
    }
  }

  const arrays = Object.entries(valid).filter(([, value]) => value.data);
  for (const [position, [name, array]] of arrays.entries()) {
    testRefusal({ title: `a typed array as ${name}` }, name, () => array.data, `\`${name}\``);
    testRefusal(
      { title: `a disposed array as ${name}` },
      name,
      (device) => disposedCopy(device, array),
      `\`${name}\``,
      "disposed",
    );
    if (position > 0)
      testRefusal({ title: `${name} on another device` }, name, (_, t) => foreignCopy(t, array), "device");
  }
}

function disposedCopy(device, array) {
  const copy = device.array(array);
  copy.dispose();
  return copy;
}

async function foreignCopy(t, array) {
  const scope = (await openDevice("cpu", { threads: 1 })).scope();
  t.after(() => scope.dispose());
  return scope.array(array);
}

export const FOUR_DIMENSIONS = filled([2, 2, 2, 2], "float32", 1);
