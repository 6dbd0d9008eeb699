import { greater } from "voxkiln";
import { label, regionProps, surfacePoints } from "voxkiln/image";
import { isEqual } from "../checks/arrays.js";
import { withPeerPerVoxel } from "../compare.js";
import { figure } from "../figures.js";
import { blurredNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

const CUT = 0.505;
const MOST_GPU_MILLISECONDS = 3;
const BASICS = ["bbox", "volume", "centroid", "intensity_mean", "intensity_min", "intensity_max"];
/** scikit-image sums float32 intensities in float32. */
const TOLERANCE = 1e-5;

/** One label percolates, and holds nearly all of the foreground. */
async function labelledNoise(scope, shape) {
  const image = blurredNoise(scope, shape);
  return { image, labels: (await label(greater(image, CUT), { connectivity: 1 })).labels };
}

function hasSameColumns(ours, theirs) {
  const agrees = (name) =>
    ours[name].length === theirs[name].data.length &&
    theirs[name].data.every((value, row) => Math.abs(ours[name][row] - value) <= TOLERANCE * Math.max(value, 1));
  const names = Object.keys(theirs);
  const wrong = names.filter((name) => !agrees(name));
  return {
    passed: ours.label.length > 0 && wrong.length === 0,
    detail: `${names.length} columns of ${ours.label.length} labels; ${wrong.join(", ") || "none"} differ`,
  };
}

/** `target` is the CPU's speed-up. A GPU has a time to meet instead. */
function regionRow({ cube, scikitCube, isGpu }, name, { target, ...comparison }) {
  return {
    name,
    inputs: { full: input(labelledNoise, cube), small: input(labelledNoise, scikitCube) },
    async run(bench, inputs) {
      const ours = await bench.stopwatch.measure(() => comparison.work(inputs.full));
      const row = await withPeerPerVoxel(bench, ours, { ...comparison, ...inputs, target: isGpu ? undefined : target });
      if (!isGpu || !target) return row;
      return { ...row, figures: [figure(ours.timing.median, "ms", { atMost: MOST_GPU_MILLISECONDS }), ...row.figures] };
    },
  };
}

export function regionRows(plan) {
  const measure =
    (properties) =>
    ({ labels, image }) =>
      regionProps(labels, { intensity: image, properties });
  const check = hasSameColumns;
  return [
    regionRow(plan, "regions, box, volume, centroid, intensity", {
      work: measure(BASICS),
      task: "region_basics",
      check,
      target: 10,
    }),
    regionRow(plan, "regions, all properties", { work: measure("all"), task: "region_shapes", check }),
    regionRow(plan, "regions, surface points of all labels", {
      work: ({ labels }) => surfacePoints(labels),
      task: "surface_points",
      check: isEqual,
      target: 4,
    }),
  ];
}
