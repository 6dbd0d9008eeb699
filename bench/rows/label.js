import { greater } from "voxkiln";
import { fillHoles, label } from "voxkiln/image";
import { isEqual } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { blurredNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

const CUT = 0.505;

function blobs(scope, shape) {
  const noise = blurredNoise(scope, shape);
  const mask = greater(noise, CUT);
  noise.dispose();
  return mask;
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
      target: plan.pick({ cpu: 2, cuda: 2 }),
    },
  );
}

export function labelRows(plan) {
  return [labelRow(plan, 1), labelRow(plan, 3), maskRow(plan, "fill holes", fillHoles, { tasks: ["fill_holes"] })];
}
