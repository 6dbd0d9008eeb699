import assert from "node:assert/strict";
import { kernel } from "voxkiln";
import { threefry } from "../../dist/compiler/standard/threefry.js";
import { onEveryDevice } from "../support/devices.js";
import { filled, fromList } from "../support/host-arrays.js";
import { FLOAT_TYPES } from "./numbers.js";

/** Counter, key and result, as published with Random123. */
const KNOWN_ANSWERS = [
  [0, 0, 0, 0, 0x6b200159, 0x99ba4efe],
  [0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0x1cb996fc, 0xbb002be7],
  [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xc4923a9c, 0x483df7a0],
];

/** The seeds are not ours to choose, so a right generator fails each of these checks less than once in 10^9 runs. */
function assertLooksUniform(values) {
  assert.ok(values.every((value) => value >= 0 && value < 1));
  const BINS = 16;
  const counts = new Array(BINS).fill(0);
  for (const value of values) counts[Math.floor(value * BINS)]++;
  const expected = values.length / BINS;
  assert.ok(
    counts.every((count) => Math.abs(count - expected) < 7 * Math.sqrt(expected)),
    `uneven bins: ${counts}`,
  );
  // Among 2^24 float32 fractions, a few repeat by chance.
  const repeats = values.length - new Set(values).size;
  assert.ok(repeats < 20 + values.length ** 2 / 2 ** 24, `${repeats} of ${values.length} values repeat`);
}

function drawFour(k, out) {
  const [z, y, x] = k.index;
  if (y >= out.shape[1] || x >= out.shape[2]) return;
  out.set(z, y, x, 0, Math.random());
  for (let call = 1; call < 3; call++) out.set(z, y, x, call, Math.random());
  out.set(z, y, x, 3, x & 1 ? Math.random() : Math.random());
}

onEveryDevice("Math.random", (test) => {
  test("Threefry gives the known answers", { once: true }, async (device) => {
    const rows = device.array({ ...fromList(KNOWN_ANSWERS.flat(), "uint32"), shape: [3, 6] });
    const results = device.array(filled([3, 2], "uint32", 0));
    const encrypt = (k, from, to) => {
      const word = (place) => from.get(k.index[0], place);
      to.set(k.index[0], k.threefry([word(2), word(3)], [word(0), word(1)]));
    };
    kernel(encrypt, { helpers: { threefry } }).launch([3], rows, results);
    assert.deepEqual(
      [...(await results.read())],
      KNOWN_ANSWERS.flatMap((row) => row.slice(4)),
    );
  });

  for (const dtype of FLOAT_TYPES) {
    for (const groupSize of [undefined, [4, 8]]) {
      const title = `${dtype} differs between threads, calls and launches${groupSize ? ", in groups" : ""}`;
      test(title, { once: true, dtypes: [dtype] }, async (device) => {
        const grid = [5, 11, 23];
        const draw = kernel(drawFour, { groupSize });
        const launch = async () => {
          const out = device.array(filled([...grid, 4], dtype, -1));
          draw.launch(grid, out);
          return [...(await out.read())];
        };
        const values = [...(await launch()), ...(await launch())];
        assertLooksUniform(values);
        if (dtype === "float64")
          assert.ok(
            values.some((value) => (value * 2 ** 53) % 2 === 1),
            "all 53 bits are random",
          );
      });
    }
  }

  for (const groupSize of [1, 32]) {
    test(`differs within spreads and across barriers, in groups of ${groupSize}`, { once: true }, async (device) => {
      const fill = (k, out) => {
        for (const half of k.unroll(2)) {
          for (const i of k.spread(100)) out.set(k.group[0], half, i, Math.random());
          k.barrier();
        }
      };
      const out = device.array(filled([20, 2, 100], "float32", -1));
      kernel(fill, { groupSize }).launch([20 * groupSize], out);
      assertLooksUniform([...(await out.read())]);
    });
  }
});
