import { watershed } from "voxkiln/image";
import { differsInAtMost, isEqual } from "../checks/arrays.js";
import { withPeer, withPeerPerVoxel } from "../compare.js";
import { input } from "../inputs/store.js";
import {
  basinPerPeak,
  corridorFromBothEnds,
  corridorFromOneEnd,
  plateau,
  sparselyMarkedNoise,
} from "../inputs/terrains.js";
import { cubeOf, describeShape } from "../plan.js";

const ON_SMOOTH = { task: "watershed", check: differsInAtMost(0.0001) };
/** With its markers put in order, scikit-image has one right answer on flat ground. */
const ON_FLAT = { task: "watershed_flat", check: isEqual };
const WARM_UP_CUBE = cubeOf(24);

const flood = ({ image, markers, mask }) => watershed(image, markers, { mask });

function usualRow({ cube, scikitCube, isGpu }) {
  return {
    name: "watershed, a marker per peak",
    inputs: { full: input(basinPerPeak, cube), small: input(basinPerPeak, scikitCube) },
    async run(bench, inputs) {
      const ours = await bench.stopwatch.measure(() => flood(inputs.full));
      return await withPeerPerVoxel(bench, ours, { ...ON_SMOOTH, ...inputs, work: flood, target: isGpu ? 500 : 4 });
    },
  };
}

function hardRow({ scikitCube }, name, make, comparison) {
  return {
    name: `watershed, hard, ${name} ${describeShape(scikitCube)}`,
    inputs: { terrain: input(make, scikitCube), warmUp: input(make, WARM_UP_CUBE) },
    async run(bench, { terrain, warmUp }) {
      (await flood(warmUp)).dispose();
      const ours = await bench.stopwatch.measureUnlessSlow(() => flood(terrain));
      return await withPeer(bench, ours, { ...comparison, args: terrain });
    },
  };
}

export function watershedRows(plan) {
  return [usualRow(plan)];
}

export function hardWatershedRows(plan) {
  return [
    hardRow(plan, "corridor, 1 marker", corridorFromOneEnd, ON_FLAT),
    hardRow(plan, "corridor, 2 markers", corridorFromBothEnds, ON_FLAT),
    hardRow(plan, "plateau, 20 markers", plateau, ON_FLAT),
    hardRow(plan, "noise, 20 markers", sparselyMarkedNoise, ON_SMOOTH),
  ];
}
