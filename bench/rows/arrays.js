// The array layer: passes over the cube, sorting, and the cost of a call.
import { add, sort, sum, vectorize } from "voxkiln";
import { isEqual, isWithin } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { figure } from "../figures.js";
import { blurredNoise, uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";
import { voxelsIn } from "../plan.js";

const TINY_CALLS = 1000;
const LOOP_CALLS = 100_000;

/** `passes` counts how often the cube's bytes are read or written. The copy that it is set against is timed now. */
function streamingRow(plan, { name, task, options, passes, inputs, work, check, target }) {
  return {
    name,
    inputs,
    async run(bench, args) {
      const ours = await bench.stopwatch.measure(() => work(args));
      const copy = await bench.stopwatch.time(() => args.image.copy());
      const row = await withPeer(bench, ours, { task, args: { ...args, ...options }, check });
      const share = passes / ours.timing.median / (2 / copy.timing.median);
      row.figures.push(figure(share, "of a copy's bandwidth", { atLeast: plan.pick({ cuda: target }) }));
      return row;
    },
  };
}

function peerRow({ name, task, options, inputs, work, target }) {
  return {
    name,
    inputs,
    run: async (bench, args) =>
      withPeer(bench, await bench.stopwatch.measure(() => work(args)), {
        task,
        args: { ...args, ...options },
        check: isEqual,
        target,
      }),
  };
}

const spreadOverInt32 = vectorize((x) => Math.imul(x * 2 ** 24, 0x9e3779b1));
const uniformIntegers = (scope, shape) => spreadOverInt32(uniformNoise(scope, shape));

function addOften({ image }) {
  for (let call = 1; call < TINY_CALLS; call++) add(image, image).dispose();
  return add(image, image);
}

/** Sums in a loop that never yields, where nothing but `dispose` can give memory back. */
const loopRow = {
  name: `${LOOP_CALLS} operations in a loop`,
  inputs: { image: input(uniformNoise, [4096]) },
  async run({ device }, { image }) {
    const loop = async () => {
      let total = image.copy();
      total.assign(0);
      for (let call = 0; call < LOOP_CALLS; call++) {
        const next = add(total, 1);
        total.dispose();
        total = next;
      }
      return await total.get(-1).finally(() => total.dispose());
    };
    await loop();
    device.resetPeakMemory();
    const [before, { liveBytes }] = [process.memoryUsage.rss(), device.memory()];
    const counts = [];
    const timing = await device.time(async () => counts.push(await loop()), { repeats: 3, warmups: 0 });
    const figures = [
      figure((device.memory().peakBytes - liveBytes) / (4 * image.size), "arrays at the peak", { atMost: 2 }),
      figure((process.memoryUsage.rss() - before) / 2 ** 20, "MiB more resident after three loops"),
    ];
    return {
      timing,
      figures,
      check: { passed: counts.every((count) => count === LOOP_CALLS), detail: `the loops count to ${counts}` },
    };
  },
};

export function arrayRows(plan) {
  const image = input(uniformNoise, plan.cube);
  const keyCount = [Math.round((1e8 * voxelsIn(plan.cube)) / 512 ** 3)];
  const sortRow = (dtype, make) =>
    peerRow({
      name: `sort ${keyCount} ${dtype} keys`,
      task: "sort",
      inputs: { keys: input(make, keyCount) },
      work: ({ keys }) => sort(keys),
      target: plan.pick({ cuda: 0.5 }),
    });
  return [
    streamingRow(plan, {
      name: "add two arrays",
      task: "add",
      passes: 3,
      target: 0.85,
      inputs: { image, other: input(blurredNoise, plan.cube) },
      work: (args) => add(args.image, args.other),
      check: isEqual,
    }),
    ...[undefined, 0, 1, 2].map((axis) => {
      const length = axis === undefined ? voxelsIn(plan.cube) : plan.cube[axis];
      return streamingRow(plan, {
        name: axis === undefined ? "sum of all" : `sum along axis ${axis}`,
        task: "sum_along",
        options: { axis },
        target: axis === undefined ? 0.85 : undefined,
        passes: 1,
        inputs: { image },
        work: (args) => sum(args.image, { axis, keepdims: true }),
        // The mean is a half, and the peer's answer for the check is made in float64.
        check: isWithin(1e-6 * 0.5 * length),
      });
    }),
    peerRow({
      name: "transpose",
      task: "transpose",
      inputs: { image },
      work: (args) => {
        const view = args.image.T;
        const copy = view.copy();
        view.dispose();
        return copy;
      },
      target: plan.pick({ cuda: 3 }),
    }),
    sortRow("float32", uniformNoise),
    sortRow("int32", uniformIntegers),
    peerRow({
      name: `tiny operation, ${TINY_CALLS} times`,
      task: "add_often",
      options: { calls: TINY_CALLS },
      inputs: { image: input(uniformNoise, [16]) },
      work: addOften,
      target: plan.pick({ cuda: 1 }),
    }),
    loopRow,
  ];
}
