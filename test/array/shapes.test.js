import assert from "node:assert/strict";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { download } from "../support/host-arrays.js";
import { asView, VIEW_KINDS } from "../support/views.js";
import { camelCase, vk } from "./numpy-cases.js";

const CASES = loadCases("shapes", "array");

function toArgument(device, value, kind) {
  if (Array.isArray(value)) return value.map((item) => toArgument(device, item, kind));
  if (typeof value !== "object") return value;
  if (value.data) return asView(device, value, kind);
  return Object.fromEntries(Object.entries(value).map(([name, option]) => [camelCase(name), option]));
}

onEveryDevice("shape functions", (test) => {
  const once = { once: true };

  for (const name of new Set(CASES.map((found) => found.name))) {
    test(`${camelCase(name)} gives NumPy's result on any view`, async (device) => {
      for (const [turn, { args, expected }] of CASES.entries()) {
        if (CASES[turn].name !== name) continue;
        const result = vk[camelCase(name)](...toArgument(device, args, VIEW_KINDS[turn % VIEW_KINDS.length]));
        assertArraysEqual(await download(result), expected, { subject: `case ${turn}` });
      }
    });
  }

  test("those that rearrange axes give views", once, async (device) => {
    const base = device.array([[1, 2, 3]]);
    const { liveBytes } = device.memory();
    const view = vk.squeeze(vk.moveaxis(vk.swapaxes(vk.expandDims(vk.flip(base), 0), 0, 2), 0, 1));
    const stretched = vk.broadcastTo(base, [2, 3]);
    assert.equal(device.memory().liveBytes, liveBytes);
    view.slice(0).assign(9);
    assert.deepEqual([...(await stretched.read())], [1, 2, 9, 1, 2, 9]);
  });

  test("concatenate and stack may write over their own inputs", once, async (device) => {
    const out = device.array([1, 2, 3, 4]);
    const halves = [out.slice([2]), out.slice([0, 2])];
    assert.equal(vk.concatenate(halves, { out }), out);
    assert.deepEqual(await out.toList(), [3, 4, 1, 2]);
    vk.stack(halves, { axis: 1, out: out.reshape([2, 2]) });
    assert.deepEqual(await out.toList(), [1, 3, 2, 4]);
  });

  test("refuse bad arguments, and leave no memory behind", once, async (device) => {
    const [a, row] = [device.ones([2, 3], { dtype: "uint8" }), device.ones([3])];
    const [none, single] = [device.ones([0]), device.ones([])];
    const { liveBytes } = device.memory();
    for (const [name, args, ...patterns] of [
      ["broadcastTo", [a, [3]], "`shape`"],
      ["broadcastTo", [row, [2 ** 31, 3]], "`shape`", "at most"],
      ["flip", [a, 0], "`options`", "axis"],
      ["flip", [a, { axis: [0, -2] }], "`axis`", "repeats"],
      ["moveaxis", [a, [0, 1], 0], "`destination`"],
      ["swapaxes", [a, 0, 2], "`axis2`"],
      ["squeeze", [a, { axis: 0 }], "`axis`", "length 1"],
      ["expandDims", [a, 3], "`axis`"],
      ["concatenate", [a, a], "`arrays`"],
      ["concatenate", [[]], "`arrays`"],
      ["concatenate", [[a, row]], "`arrays\\[1\\]`"],
      ["concatenate", [[row, single]], "`arrays\\[1\\]`"],
      ["concatenate", [[single, single]], "stack"],
      ["concatenate", [[row, row], { out: row }], "`out`"],
      ["stack", [[row, none]], "`arrays\\[1\\]`"],
      ["stack", [[row, row], { out: a }], "`out`", "float32"],
      ["pad", [a, -1], "`padWidth`"],
      ["pad", [a, [1, 2, 3]], "`padWidth`"],
      ["pad", [a, 1, { mode: "nearest" }], "`mode`", "edge"],
      ["pad", [a, 1, { constantValues: -1 }], "`constantValues`", "uint8"],
      ["pad", [a, 1, { mode: "wrap", constantValues: 1 }], "`constantValues`"],
      ["pad", [none, 1, { mode: "edge" }], "`a`", "empty"],
    ])
      await assertRefuses(() => vk[name](...args), name, ...patterns);
    assert.equal(device.memory().liveBytes, liveBytes);
  });
});
