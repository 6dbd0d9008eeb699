import { greater, kernel } from "voxkiln";
import { fillHoles, label } from "voxkiln/image";
import { isEqual } from "../checks/arrays.js";
import { alone, withPeer } from "../compare.js";
import { demandOf } from "../floor.js";
import { blurredNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";
import { corridorFromOneEnd } from "../inputs/terrains.js";
import { voxelsIn } from "../plan.js";

const CUT = 0.505;

function blobs(scope, shape) {
  const noise = blurredNoise(scope, shape);
  const mask = greater(noise, CUT);
  noise.dispose();
  return mask;
}

const paintCheckers = kernel(function paintCheckers(k, mask) {
  const [z, y, x] = k.index;
  mask.set(z, y, x, (z + y + x + 1) & 1);
});

function checkerboard(scope, shape) {
  const mask = scope.zeros(shape, { dtype: "bool" });
  paintCheckers.launch(shape, mask);
  return mask;
}

const fullVolume = (scope, shape) => scope.ones(shape, { dtype: "bool" });

/** The long chains and the many objects that a union-find likes least. Their `count` is known. */
function hardRow({ cube }, name, make, count = 1) {
  return {
    name: `label, hard, ${name}`,
    inputs: { made: input(make, cube) },
    async run({ stopwatch }, { made }) {
      let found;
      const ours = await stopwatch.measure(async () => {
        const result = await label(made.mask ?? made, { connectivity: 1 });
        found = result.count;
        return result.labels;
      });
      const check = { passed: found === count, detail: `${found} objects of ${count}` };
      return { ...alone(ours), demand: demandOf({ mask: made.mask ?? made }, ours.result), check };
    },
  };
}

/** Of several peers' `tasks`, the fastest counts. */
function maskRow({ cube }, name, work, { tasks, args, target }) {
  return {
    name,
    inputs: { mask: input(blobs, cube) },
    async run(bench, { mask }) {
      const ours = await bench.stopwatch.measure(() => work(mask));
      const rows = [];
      for (const task of tasks)
        rows.push(await withPeer(bench, ours, { task, args: { mask, ...args }, check: isEqual, target }));
      return rows.reduce((fastest, row) => (row.peer?.timing.median < fastest.peer?.timing.median ? row : fastest));
    },
  };
}

function labelRow(plan, connectivity) {
  return maskRow(
    plan,
    `label, connectivity ${connectivity}`,
    async (mask) => (await label(mask, { connectivity })).labels,
    {
      tasks: plan.isGpu ? ["label"] : ["label", "label_scikit"],
      args: { connectivity },
      target: plan.pick({ cpu: 2, cuda: 3 }),
    },
  );
}

export function labelRows(plan) {
  return [
    labelRow(plan, 1),
    labelRow(plan, 3),
    maskRow(plan, "fill holes", fillHoles, { tasks: ["fill_holes"] }),
    hardRow(plan, "corridor", corridorFromOneEnd),
    hardRow(plan, "full volume", fullVolume),
    hardRow(plan, "checkerboard", checkerboard, Math.ceil(voxelsIn(plan.cube) / 2)),
  ];
}
