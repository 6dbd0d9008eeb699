import { divide, sum } from "voxkiln";
import { fft, fftconvolve, fftn, irfftn, phaseCrossCorrelation, rfftn, richardsonLucy } from "voxkiln/fft";
import { isWithin } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { driverOnly } from "../driver-only.js";
import { blurredNoise, uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";
import { cubeOf, voxelsIn } from "../plan.js";

const PRIME = 10_007;
const DRIFT = [3, 5, 2];
/** Speed-ups over CuPy that amount to 5% more time, and to three times as much. */
const [WITH_CUFFT, WITHOUT_CUFFT] = [0.952, 0.333];

/** Around 0, so that no frequency outweighs the others. */
const realSignal = (scope, shape) => scope.random(1).normal(shape);
const halfSpectrum = (scope, shape) => rfftn(realSignal(scope, shape));
const complexSignal = (scope, shape) => fft(realSignal(scope, shape), { axis: 0, norm: "ortho" });

function pointSpread(scope, shape) {
  const weights = uniformNoise(scope, shape);
  return divide(weights, sum(weights));
}

/** Two windows on one scene. */
function sceneFrom(scope, shape, corner) {
  const sceneShape = shape.map((side, axis) => side + DRIFT[axis]);
  const window = corner.map((start, axis) => `${start}:${start + shape[axis]}`);
  return realSignal(scope, sceneShape)
    .slice(...window)
    .copy();
}
const stillScene = (scope, shape) => sceneFrom(scope, shape, [0, 0, 0]);
const driftedScene = (scope, shape) => sceneFrom(scope, shape, DRIFT);

/** A transform of `count` samples of unit variance has values near the root of that. */
const isSpectrumOf = (count) => isWithin(Number((2e-5 * Math.sqrt(count)).toPrecision(1)));

function isSameShift({ shift }, theirs) {
  const passed = shift.every((along, axis) => Math.abs(along - theirs[axis]) < 1e-5);
  return { passed, detail: `our shift is ${shift.join(", ")} and the other is ${theirs.join(", ")}` };
}

/** `work(args)` is our side of the peer's `task`. */
function row(name, inputs, work, { settings, ...comparison }) {
  return {
    name: `fft, ${name}`,
    inputs,
    async run(bench, arrays) {
      const args = { ...arrays, ...settings };
      return await withPeer(bench, await bench.stopwatch.measure(() => work(args)), { ...comparison, args });
    },
  };
}

function transformRows(side, { pick }, cudaTarget) {
  const cube = cubeOf(side);
  const check = isSpectrumOf(voxelsIn(cube));
  const lines = [Math.ceil(voxelsIn(cube) / 8 / PRIME), PRIME];
  const transformRow = (name, transform, signal, comparison) =>
    row(name, { signal }, (args) => transform(args.signal), { task: transform.name, check, ...comparison });
  return [
    transformRow(`rfftn ${side}^3`, rfftn, input(realSignal, cube), { target: pick({ cuda: cudaTarget }) }),
    transformRow(`irfftn ${side}^3`, irfftn, input(halfSpectrum, cube), { check: isSpectrumOf(1) }),
    transformRow(`fftn ${side}^3`, fftn, input(complexSignal, cube), { target: pick({ cpu: 1 }) }),
    transformRow(`lines of the prime length ${PRIME}`, fft, input(complexSignal, lines), {
      check: isSpectrumOf(PRIME),
    }),
  ];
}

function convolutionRow(side) {
  const inputs = { image: input(blurredNoise, cubeOf(side)), psf: input(pointSpread, cubeOf(31)) };
  return row(`fftconvolve ${side}^3 with 31^3`, inputs, ({ image, psf }) => fftconvolve(image, psf, { mode: "same" }), {
    task: "fft_convolve",
    check: isWithin(5e-6),
  });
}

function scikitRows(side) {
  const cube = cubeOf(side);
  return [
    row(
      `phaseCrossCorrelation ${side}^3`,
      { reference: input(stillScene, cube), moving: input(driftedScene, cube) },
      ({ reference, moving, factor }) => phaseCrossCorrelation(reference, moving, { upsampleFactor: factor }),
      { task: "phase_cross_correlation", settings: { factor: 10 }, check: isSameShift },
    ),
    row(
      `richardsonLucy ${side}^3, 10 iterations`,
      { image: input(blurredNoise, cube), psf: input(pointSpread, cubeOf(15)) },
      ({ image, psf, iterations }) => richardsonLucy(image, psf, { numIter: iterations }),
      { task: "richardson_lucy", settings: { iterations: 10 }, check: isWithin(1e-4) },
    ),
  ];
}

export function fftRows(plan) {
  const side = plan.isGpu ? plan.cube[0] : plan.cube[0] >> 1;
  const rowsWith = (cudaTarget) => [...transformRows(side, plan, cudaTarget), convolutionRow(side)];
  return [
    ...rowsWith(WITH_CUFFT),
    ...(plan.pick({ cuda: rowsWith(WITHOUT_CUFFT).map(driverOnly) }) ?? []),
    ...scikitRows(plan.scikitCube[0] >> 1),
  ];
}
