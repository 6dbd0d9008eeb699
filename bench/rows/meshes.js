import { hMaxima, marchingCubes } from "voxkiln/image";
import { isEqual } from "../checks/arrays.js";
import { withPeerPerVoxel } from "../compare.js";
import { blurredNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

const LEVEL = 0.505;
const H = 0.005;

/** The vertices alone, which is all that both sides make alike. */
async function meshVertices({ image, level }) {
  const { vertices, faces, normals } = await marchingCubes(image, { level });
  faces.dispose();
  normals.dispose();
  return vertices;
}

/** The order differs, so this compares the number of vertices and their mean distance from the grid. */
function hasSameVertices(ours, theirs) {
  const meanOffset = ({ data }) => data.reduce((sum, at) => sum + Math.abs(at - Math.round(at)), 0) / data.length;
  const error = Math.abs(meanOffset(ours) - meanOffset(theirs));
  const detail = `${ours.shape[0]} vertices against ${theirs.shape[0]}, mean offsets ${error.toExponential(1)} apart`;
  return { passed: ours.shape[0] === theirs.shape[0] && error < 1e-6, detail };
}

function scikitRow({ cube, scikitCube }, name, work, options, comparison) {
  return {
    name,
    inputs: { full: input(blurredNoise, cube), small: input(blurredNoise, scikitCube) },
    async run(bench, images) {
      const [full, small] = [images.full, images.small].map((image) => ({ image, ...options }));
      const ours = await bench.stopwatch.measure(() => work(full));
      return await withPeerPerVoxel(bench, ours, { ...comparison, work, full, small });
    },
  };
}

export function meshRows(plan) {
  const findMaxima = ({ image, h }) => hMaxima(image, { h });
  return [
    scikitRow(
      plan,
      "marching cubes",
      meshVertices,
      { level: LEVEL },
      { task: "marching_cubes", check: hasSameVertices },
    ),
    scikitRow(plan, "h-maxima", findMaxima, { h: H }, { task: "h_maxima", check: isEqual }),
  ];
}
