import { greater } from "voxkiln";
import { distanceTransform } from "voxkiln/image";
import { isWithin } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { blurredNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";
import { voxelsIn } from "../plan.js";

const cutNoise = (scope, shape) => greater(blurredNoise(scope, shape), 0.505);
/** Distances of a hundred voxels and more, which the searches between known answers are for. */
function fewHoles(scope, shape) {
  // A small cube gets more, lest it have none.
  const share = Math.max(1e-6, 10 / voxelsIn(shape));
  return greater(scope.random(1).uniform(shape), share);
}

function distanceRow(name, mask, tolerance, target) {
  return {
    name,
    inputs: { mask },
    async run(bench, args) {
      const ours = await bench.stopwatch.measure(() => distanceTransform(args.mask));
      return await withPeer(bench, ours, { task: "distance_transform", args, check: isWithin(tolerance), target });
    },
  };
}

export function distanceRows({ cube, pick }) {
  return [
    distanceRow("distance transform", input(cutNoise, cube), 1e-5, pick({ cpu: 8, cuda: 1.5 })),
    distanceRow("distance transform, far from any zero", input(fewHoles, cube), 2e-4),
  ];
}
