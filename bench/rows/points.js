// Point clouds. Every time includes building the index, ours and the peer's.
import { openDevice } from "voxkiln";
import {
  chamferDistance,
  estimateNormals,
  guidedFilter,
  nearestNeighbors,
  radiusCounts,
  removeOutliers,
  voxelDownsample,
} from "voxkiln/points";
import { differsInAtMost } from "../checks/arrays.js";
import { areNearest, areParallel, areSamePoints, isFilteredLike, keepsNearlyTheSame } from "../checks/clouds.js";
import { alone, withPeer } from "../compare.js";
import { figure } from "../figures.js";
import { demandOf } from "../floor.js";
import { copyToHost, moveToHost } from "../host.js";
import { bunny, hills, otherHills, unevenScan, uniformCloud, whyNoBunny } from "../inputs/clouds.js";
import { input } from "../inputs/store.js";

const MILLION = 1e6;
/** On the hills, this takes in 30 points. */
const RADIUS = 3.15;
const cloud = (make, count = MILLION) => input(make, [count, 3]);

async function scaling({ stopwatch }, ours, workOnTenth) {
  const { timing } = await stopwatch.time(workOnTenth);
  return figure(ours.timing.median / timing.median, "x the time of a tenth", { atMost: 12 });
}

function nearestRow(name, make, target) {
  const search = (points) => nearestNeighbors(points, points, { k: 16 });
  return {
    name: `points, 16 nearest, ${name}`,
    inputs: { points: cloud(make), tenth: cloud(make, MILLION / 10) },
    async run(bench, { points, tenth }) {
      const ours = await bench.stopwatch.measure(() => search(points));
      const growth = await scaling(bench, ours, () => search(tenth));
      const row = await withPeer(bench, ours, { task: "nearest", args: { points, k: 16 }, check: areNearest, target });
      return { ...row, figures: [...row.figures, growth] };
    },
  };
}

function hillsFilterRow(plan) {
  const count = plan.isGpu ? 10 * MILLION : 2 * MILLION;
  const filter = (points) => guidedFilter(points, { radius: RADIUS });
  return {
    name: `points, guided filter, ${count / MILLION} million`,
    inputs: { points: cloud(hills, count), tenth: cloud(hills, count / 10) },
    async run(bench, { points, tenth }) {
      const ours = await bench.stopwatch.measure(() => filter(points));
      const figures = [
        figure(ours.timing.median, "ms", { atMost: plan.pick({ cuda: 40 }) }),
        await scaling(bench, ours, () => filter(tenth)),
        figure(12 + ours.peakBytes / count, "bytes per point", { atMost: 100 }),
      ];
      const expected = await bench.peer?.compute("filter_strip", { points, radius: RADIUS });
      const check = expected && isFilteredLike(RADIUS)(ours.result, expected);
      return { ...alone(ours), demand: demandOf({ points }, ours.result), figures, check };
    },
  };
}

/** A GPU's host often lacks Open3D. The CPU device, which its own run checks against Open3D, then gives the `field`. */
async function checkedOnCpu(row, ours, { work, points, field, check }) {
  const onCpu = (await openDevice("cpu")).array(await copyToHost(points));
  const expected = await moveToHost(await work({ points: onCpu }).finally(() => onCpu.dispose()));
  const note = "Python lacks Open3D, so this is checked against our own CPU device";
  return { ...row, check: check(ours.result, expected[field]), note };
}

function rowAgainst(name, task, { inputs = { points: cloud(hills) }, options = {}, skipped, ...job }) {
  const { work, field, ...comparison } = job;
  return {
    name: `points, ${name}`,
    inputs,
    skipped,
    async run(bench, clouds) {
      const ours = await bench.stopwatch.measure(() => work(clouds, options));
      const row = await withPeer(bench, ours, { task, args: { ...clouds, ...options }, ...comparison });
      if (row.check || !field || !bench.peer || !bench.plan.isGpu) return row;
      return await checkedOnCpu(row, ours, { ...job, ...clouds, work: async (onCpu) => await work(onCpu, options) });
    },
  };
}

export function pointRows(plan) {
  return [
    nearestRow("uniform", uniformCloud, plan.pick({ cpu: 2, cuda: 5 })),
    nearestRow("uneven", unevenScan),
    hillsFilterRow(plan),
    rowAgainst("guided filter, bunny", "filter_loop", {
      inputs: { points: cloud(bunny) },
      skipped: whyNoBunny,
      options: { radius: 0.01 },
      work: ({ points }, options) => guidedFilter(points, options),
      check: isFilteredLike(0.01),
      target: plan.pick({ cpu: 50 }),
    }),
    rowAgainst("radius counts", "radius_counts", {
      options: { radius: RADIUS },
      work: ({ points }, options) => radiusCounts(points, points, options),
      check: differsInAtMost(1e-4),
    }),
    rowAgainst("Chamfer distance", "chamfer", {
      inputs: { points: cloud(hills), others: cloud(otherHills) },
      work: async ({ points, others }) => ({ data: [await chamferDistance(points, others)], shape: [1] }),
      check: ({ data: [ours] }, [theirs]) => ({
        passed: Math.abs(ours / theirs - 1) < 1e-5,
        detail: `${ours} against ${theirs}`,
      }),
    }),
    rowAgainst("normals", "normals", {
      options: { k: 30 },
      work: ({ points }, options) => estimateNormals(points, options),
      check: areParallel,
      field: "normals",
      target: plan.pick({ cpu: 2 }),
    }),
    rowAgainst("statistical outliers", "inliers", {
      options: { k: 20, stdRatio: 2 },
      work: ({ points }, options) => removeOutliers(points, options),
      check: keepsNearlyTheSame,
      field: "indices",
    }),
    rowAgainst("voxels", "voxel_means", {
      options: { voxelSize: RADIUS },
      work: ({ points }, options) => voxelDownsample(points, options),
      check: areSamePoints,
      field: "points",
    }),
  ];
}
