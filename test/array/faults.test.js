// Not minified: these tests are about how messages name and quote a kernel.
import assert from "node:assert/strict";
import { kernel } from "voxkiln";
import { kernelError } from "../compiler/support.js";
import { onEveryDevice } from "../support/devices.js";

const shift = kernel(function shift(k, source, target, by) {
  target[k.index[0]] = source[k.index[0] + by];
});
const add = kernel(function add(k, first, second, target) {
  target[k.index[0]] = first[k.index[0]] + second[k.index[0]];
});

const VALUES = [1, 2, 3, 4, 5, 6, 7, 8];
const PAST_THE_END = kernelError(/^shift: Index 8 is outside `source`, which has length 8/, "source[k.index[0] + by]");

const assertHolds = async (array, values) => assert.deepEqual([...(await array.read())], values);

function shifted(source, by) {
  const target = source.device.zeros([8]);
  shift.launch([8], source, target, by);
  return target;
}

onEveryDevice("bounds faults", (register) => {
  const test = (name, body) => register(name, { once: true }, body);

  test("include a wide load that is not aligned", async (device) => {
    const sumOfFour = kernel((k, source, target, first) => {
      const [a, b, c, d] = k.load4(source, first);
      target[0] = a + b + c + d;
    });
    const [source, aligned, misaligned] = [device.array(VALUES), device.zeros([1]), device.zeros([1])];
    sumOfFour.launch([1], source, misaligned, 2);
    sumOfFour.launch([1], source, aligned, 4);
    await assert.rejects(
      misaligned.read(),
      kernelError(/`source` is 2 past a multiple of 4/, "k.load4(source, first)"),
    );
    await assertHolds(aligned, [26]);
  });

  test("end a search that runs off its array in a kernel with a barrier", async (device) => {
    for (const isUniform of [false, true]) {
      const search = (k, haystack, found) => {
        let place = k.isUniform ? 0 : k.thread;
        while (haystack[place] === 0) place++;
        k.barrier();
        found[k.thread] = place;
      };
      const found = device.zeros([4], { dtype: "int32" });
      kernel(search, { groupSize: 4, constants: { isUniform } }).launch(
        [4],
        device.zeros([16], { dtype: "int32" }),
        found,
      );
      await assert.rejects(found.read(), kernelError(/Index 16 is outside `haystack`/));
    }
  });

  test("name the array and the index", async (device) => {
    const source = device.array(VALUES);
    await assert.rejects(shifted(source, 1).read(), PAST_THE_END);
    await assert.rejects(shifted(source, -1).read(), kernelError(/Index -1 is outside `source`/));
  });

  const ACCESSES = [
    [(_, a, n) => a.set(0, n, 1), /Index 4 is outside axis 1 of `a`, which has length 4/],
    [(_, a, n) => (a[2 * n] = 1), /Index 8 is outside `a`/],
    [(k, a, n) => k.atomicAdd(a, 2 * n, 1), /Index 8 is outside `a`/],
    [(k, a, n) => k.store4(a, 2 * n, [1, 1, 1, 1]), /Index 8 is outside `a`/],
    [(k, a, n) => (a[0] = k.local("int32", 3)[n]), /Index 4 is outside `k.local\(\)`, which has length 3/],
    [(k, a, n) => (a[0] = k.shared("int32", 3)[n]), /Index 4 is outside `k.shared\(\)`/, { groupSize: 2 }],
    [(k, a, n) => (a[k.int64(n) << 32] = 1), /Index 2147483647 is outside `a`/],
    [(_, a) => (a[2 ** 32] = 1), /Index 2147483647 is outside `a`/],
  ];
  test("are caught in every kind of access, which is then not made", async (device) => {
    for (const [source, pattern, options] of ACCESSES) {
      const [target, neighbour] = [device.zeros([2, 4]), device.zeros([8])];
      kernel(source, options).launch([1], target, 4);
      await assert.rejects(target.read(), kernelError(pattern), String(source));
      await assertHolds(neighbour, Array(8).fill(0));
    }
  });

  test("are caught in any lane of a gather", async (device) => {
    const gather = kernel((k, indices, values) => (values[k.index[0]] = indices[indices[k.index[0]]]));
    for (let lane = 0; lane < 5; lane++) {
      const values = device.zeros([5]);
      gather.launch([5], device.array(new Int32Array(5).fill(99, lane, lane + 1)), values);
      await assert.rejects(values.read(), kernelError(/Index 99 is outside `indices`/));
    }
  });

  test("reject the reads that depend on the launch, and no others", async (device) => {
    const source = device.array(VALUES);
    const before = shifted(source, 0);
    const spoilt = shifted(source, 1);
    const after = shifted(source, 0);
    for (const dependent of [shifted(spoilt, 0), spoilt.astype("int32"), spoilt.reshape([2, 4]), spoilt, spoilt]) {
      await assert.rejects(dependent.read(), PAST_THE_END);
    }
    await assert.doesNotReject(device.synchronize());
    for (const sound of [source, before, after]) await assertHolds(sound, VALUES);
  });

  test("spare a read that was asked for before the launch", async (device) => {
    const target = shifted(device.array(VALUES), 0);
    const earlier = target.read();
    shift.launch([8], device.array(VALUES), target, 1);
    await assert.rejects(target.read(), PAST_THE_END);
    assert.deepEqual([...(await earlier)], VALUES);
  });

  test("report the earliest of several", async (device) => {
    const first = shifted(device.array(VALUES), 1);
    const second = shifted(first, -1);
    const target = device.zeros([8]);
    add.launch([8], first, shifted(second, 0), target);
    await assert.rejects(target.read(), PAST_THE_END);
  });

  test("are forgotten when the launches are repeated correctly", async (device) => {
    const [source, middle, target] = [device.array(VALUES), device.zeros([8]), device.zeros([8])];
    const runBoth = (by) => {
      shift.launch([8], source, middle, by);
      shift.launch([8], middle, target, 0);
    };
    runBoth(1);
    await assert.rejects(target.read(), PAST_THE_END);
    runBoth(0);
    await assertHolds(target, VALUES);
  });

  test("are told apart over hundreds of launches", async (device) => {
    const source = device.array(VALUES);
    const results = Array.from({ length: 700 }, (_, launch) => shifted(source, Number(launch % 85 === 0)));
    let chained = results[0];
    for (let launch = 0; launch < 300; launch++) chained = shifted(chained, 0);
    await assert.rejects(chained.read(), PAST_THE_END);
    const outcomes = await Promise.allSettled(results.map((result) => result.read()));
    assert.deepEqual(
      outcomes.map(({ status }) => status),
      results.map((_, launch) => (launch % 85 === 0 ? "rejected" : "fulfilled")),
    );
  });
});
