// One call of each asynchronous function, and of the queued families, on inputs whose shapes and values follow a seed.
import * as core from "voxkiln";
import * as fft from "voxkiln/fft";
import * as image from "voxkiln/image";
import * as linalg from "voxkiln/linalg";
import * as points from "voxkiln/points";
import { denoise, particles, spots } from "voxkiln/workflows";
import { allEnded } from "../../dist/overlap.js";
import { renderPreview } from "../../dist/viewer/preview.js";
import { randomFraction, spotsInNoise, uniformNoise } from "../support/generators.js";
import { sizeOf } from "../support/grid.js";
import { fromIndices, mapped } from "../support/host-arrays.js";

/** The `nth` whole number of a seed, from `least` to `most`. */
const whole = (seed, nth, least, most) => least + Math.floor((most - least + 1) * randomFraction(nth, seed));
const between = (seed, least, most) => least + (most - least) * randomFraction(9, seed);

const shapeOf = (seed) => [whole(seed, 0, 8, 14), whole(seed, 1, 14, 24), whole(seed, 2, 14, 40)];

function stackOf(seed) {
  const shape = shapeOf(seed);
  const centres = [0, 1, 2, 3].map((spot) => shape.map((n, axis) => whole(seed, 10 + 3 * spot + axis, 2, n - 3)));
  const bells = centres.map((centre) => ({ centre, radius: 4, height: 900 }));
  return spotsInNoise(shape, { seed, spots: bells, background: 100, noise: 8 });
}

/** Its heavy diagonal keeps it well conditioned, with singular values and eigenvalues that lie apart. */
function symmetricMatrixOf(seed, n = whole(seed, 0, 5, 40)) {
  return fromIndices([n, n], "float32", (index) => {
    const [row, column] = [Math.floor(index / n), index % n];
    return randomFraction(Math.min(row, column) * n + Math.max(row, column), seed) / n + (row === column ? 1 + row : 0);
  });
}

/** What a job may ask for by name. */
const INPUTS = {
  stack: stackOf,
  noise: (seed) => uniformNoise(shapeOf(seed), { seed }),
  mask: (seed) => mapped(uniformNoise(shapeOf(seed), { seed }), "bool", (value) => value > 0.75),
  labels: (seed) => mapped(stackOf(seed), "int32", (value) => (value > 200 ? Math.floor(value / 200) : 0)),
  markers: (seed) => fromIndices(shapeOf(seed), "int32", (index) => (index % 301 === 0 ? 1 + index / 301 : 0)),
  weights: (seed) => uniformNoise([3, 3, whole(seed, 3, 2, 5)], { seed }),
  counts: (seed) => uniformNoise([whole(seed, 0, 500, 9000)], { seed, dtype: "int32", high: 300 }),
  signal: (seed) => uniformNoise([4, whole(seed, 0, 17, 32)], { seed }),
  cloud: (seed) => uniformNoise([whole(seed, 0, 300, 1500), 3], { seed }),
  queries: (seed) => uniformNoise([whole(seed, 1, 20, 200), 3], { seed: seed + 1 }),
  matrix: symmetricMatrixOf,
  largeMatrix: (seed) => symmetricMatrixOf(seed, whole(seed, 0, 128, 140)),
  sides: (seed) => uniformNoise([whole(seed, 0, 5, 40), whole(seed, 1, 1, 6)], { seed }),
  zeros: (seed) => fromIndices([whole(seed, 0, 5, 40), whole(seed, 0, 5, 40)], "float32", () => 0),
};

const job = (name, inputs, call, failure) => ({ name, inputs: inputs.split(" ").filter(Boolean), call, failure });

const scaleInPlace = core.kernel((k, values, factor) => {
  values[k.index[0]] *= factor;
});

/** `call` gets the inputs on the device, and then `{ seed, device }`. It makes no array but those that it gives. */
export const JOBS = [
  job("spots", "stack", (stack) => spots(stack)),
  job("spots, split by shape", "stack", (stack, { seed }) =>
    spots(stack, { split: "shape", diameter: between(seed, 5, 7), minSize: 3 }),
  ),
  job("particles", "stack", (stack, { seed }) => particles(stack, { sigma: between(seed, 0.5, 1), minSize: 4 })),
  job("a preview", "stack labels", (stack, labels) => renderPreview(stack, { labels, objects: {} })),
  job("denoise", "", ({ seed, device }) =>
    denoise(device, inputFor("cloud", seed).data, {
      radius: 0.2,
      removeOutliers: true,
      voxelSize: 0.05,
      normals: true,
    }),
  ),

  job("gaussian", "noise", (noise, { seed }) => image.gaussian(noise, { sigma: between(seed, 0.5, 2) })),
  job("medianFilter", "stack", (stack) => image.medianFilter(stack, { size: 3 })),
  job("maximumFilter", "noise", (noise, { seed }) => image.maximumFilter(noise, { size: whole(seed, 3, 4, 9) })),
  job("correlate", "noise weights", (noise, weights) => image.correlate(noise, weights)),
  job("distanceTransform", "mask", (mask) => image.distanceTransform(mask)),
  job("peakLocalMax", "noise", (noise, { seed }) => image.peakLocalMax(noise, { minDistance: whole(seed, 3, 1, 3) })),
  job("blobLog", "stack", (stack) => image.blobLog(stack, { minSigma: 1, maxSigma: 2, numSigma: 2, threshold: 50 })),
  job("thresholdOtsu", "stack", (stack) => image.thresholdOtsu(stack)),
  job("label", "mask", (mask, { seed }) => image.label(mask, { connectivity: whole(seed, 3, 1, 3) })),
  job("watershed", "stack markers", (stack, markers) => image.watershed(stack, markers)),
  job("hMaxima", "noise", (noise, { seed }) => image.hMaxima(noise, { h: between(seed, 0.1, 0.4) })),
  job("growRegions", "noise markers", (noise, markers) => image.growRegions(noise, markers, { tolerance: 0.3 })),
  job("fillHoles", "labels", (labels) => image.fillHoles(labels)),
  job("clearBorder", "labels", (labels) => image.clearBorder(labels)),
  job("removeSmallObjects", "mask", (mask) => image.removeSmallObjects(mask, { minSize: 3 })),
  job("relabelSequential", "markers", (markers) => image.relabelSequential(markers)),
  job("regionProps", "labels stack", (labels, intensity) =>
    image.regionProps(labels, { intensity, properties: "all" }),
  ),
  job("surfacePoints", "labels", (labels) => image.surfacePoints(labels, { returnGroups: true })),
  job("marchingCubes", "stack", (stack) => image.marchingCubes(stack, { level: 400.5 })),
  job("labelMeshes", "labels", (labels) => image.labelMeshes(labels)),

  job("nearestNeighbors", "cloud queries", (cloud, queries, { seed }) =>
    points.nearestNeighbors(cloud, queries, { k: whole(seed, 3, 1, 12) }),
  ),
  job("radiusSearch", "cloud queries", (cloud, queries) => points.radiusSearch(cloud, queries, { radius: 0.15 })),
  job("radiusCounts", "cloud queries", (cloud, queries) => points.radiusCounts(cloud, queries, { radius: 0.15 })),
  job("buildIndex", "cloud", async (cloud) => (await points.buildIndex(cloud)).dispose()),
  job("guidedFilter", "cloud", (cloud, { seed }) => points.guidedFilter(cloud, { radius: between(seed, 0.15, 0.25) })),
  job("estimateNormals", "cloud", (cloud) => points.estimateNormals(cloud, { k: 10 })),
  job("removeOutliers", "cloud", (cloud) => points.removeOutliers(cloud, { k: 8 })),
  job("voxelDownsample", "cloud", (cloud) => points.voxelDownsample(cloud, { voxelSize: 0.2 })),
  job("chamferDistance", "cloud queries", (cloud, queries) => points.chamferDistance(cloud, queries)),
  job("medianSpacing", "cloud", (cloud) => points.medianSpacing(cloud)),

  job("matmul", "matrix sides", (matrix, sides) => linalg.matmul(matrix, sides)),
  job("solve", "matrix sides", (matrix, sides) => linalg.solve(matrix, sides)),
  job("lstsq", "matrix sides", (matrix, sides) => linalg.lstsq(matrix, sides)),
  job("inv", "matrix", (matrix) => linalg.inv(matrix)),
  job("pinv", "matrix", (matrix) => linalg.pinv(matrix)),
  job("slogdet", "matrix", (matrix) => linalg.slogdet(matrix)),
  job("cholesky", "matrix", (matrix) => linalg.cholesky(matrix)),
  job("qr", "matrix", (matrix) => linalg.qr(matrix)),
  job("eigh", "matrix", (matrix) => linalg.eigh(matrix)),
  job("svd", "matrix", (matrix) => linalg.svd(matrix)),
  job("inv, large enough for a vendor's library", "largeMatrix", (matrix) => linalg.inv(matrix)),
  job("matmul, large enough for a vendor's library", "largeMatrix", (matrix) => linalg.matmul(matrix, matrix)),

  job("fft", "signal", (signal) => fft.fft(signal)),
  job("fftconvolve", "noise weights", (noise, weights) => fft.fftconvolve(noise, weights)),
  job("phaseCrossCorrelation", "signal", (signal) => fft.phaseCrossCorrelation(signal, signal)),

  job("sort", "counts", (counts) => core.argsort(counts)),
  job("sum", "noise", (noise, { seed }) => core.sum(noise, { axis: whole(seed, 3, 0, 2) })),
  job("unique", "counts", (counts) => core.unique(counts, { returnCounts: true })),
  job("nonzero", "mask", (mask) => core.nonzero(mask)),
  job("compress", "counts", (counts) => core.compress(counts, counts)),
  job("histogram", "noise", (noise, { seed }) => core.histogram(noise, { bins: whole(seed, 3, 2, 200) })),
  job("bincount", "counts", (counts) => core.bincount(counts)),

  job("a kernel that is defined anew", "noise", (noise, { seed }) =>
    core.vectorize((k, value) => value + k.shift, { constants: { shift: seed } })(noise),
  ),
  job("a kernel in place", "counts", (counts, { seed }) => {
    scaleInPlace.launch([sizeOf(counts.shape)], counts, whole(seed, 3, 2, 9));
    return counts.read();
  }),
  job("a read of a view", "noise", async (noise) => {
    const view = noise.T;
    return await view.read().finally(() => view.dispose());
  }),
  job("a transfer of megabytes", "", async ({ seed, device }) => {
    const data = new Int32Array(whole(seed, 0, 1_050_000, 1_300_000)).fill(seed);
    const array = device.array(data);
    const back = await array.read().finally(() => array.dispose());
    return [back.length, back[0], back.at(-1)];
  }),
];

const pastTheEnd = (counts) => {
  scaleInPlace.launch([counts.size + 1], counts, 2);
  return counts.read();
};

/** Each rejects with its `failure`. */
export const FAILING_JOBS = [
  job("an index outside an array", "counts", pastTheEnd, core.KernelError),
  job(
    "a kernel that does not compile",
    "noise",
    (noise) => core.vectorize((x) => JSON.parse(x))(noise),
    core.KernelError,
  ),
  job("a singular matrix", "zeros", (zeros) => linalg.inv(zeros), core.LinAlgError),
  job(
    "markers of another shape",
    "noise counts",
    (noise, counts) => image.watershed(noise, counts),
    core.ArgumentError,
  ),
  job("an array too large", "", ({ device }) => device.zeros([2 ** 20, 2 ** 20]), core.OutOfMemoryError),
  job(
    "a callback that throws",
    "stack",
    (stack) => spots(stack, { sigma: 1, onProgress: (stage) => stage === "watershed" && new Array(-1) }),
    RangeError,
  ),
];

/** Of each input the last one made, since a job may be run hundreds of times with one seed. */
const latest = new Map();

function inputFor(name, seed) {
  if (latest.get(name)?.seed !== seed) latest.set(name, { seed, input: INPUTS[name](seed) });
  return latest.get(name).input;
}

/** Puts a job's inputs on the device, and gives the function that runs it and brings its result to the host. */
export function prepare(device, { inputs, call }, seed) {
  const arrays = inputs.map((name) => device.array(inputFor(name, seed)));
  return async () => toHost(await call(...arrays, { seed, device }));
}

/** Runs a job in a scope of its own. */
export async function runInScope(device, job, seed) {
  const scope = device.scope();
  try {
    return await prepare(scope, job, seed)();
  } finally {
    scope.dispose();
  }
}

/** Disposes of every array in the result, even if one cannot be read. */
async function toHost(result) {
  const pending = [];
  const visit = (value) => {
    if (value instanceof core.NDArray) {
      const host = { shape: [...value.shape], dtype: value.dtype };
      const read = async () => Object.assign(host, { data: await value.read() });
      pending.push(read().finally(() => value.dispose()));
      return host;
    }
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
    const entries = Object.entries(value).filter(([name]) => name !== "timings");
    return Object.fromEntries(entries.map(([name, part]) => [name, visit(part)]));
  };
  const host = visit(result);
  await allEnded(pending);
  return host;
}
