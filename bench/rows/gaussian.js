import { gaussian } from "voxkiln/image";
import { withCudaTime } from "../against-cuda.js";
import { isWithin } from "../checks/arrays.js";
import { alone, withPeer } from "../compare.js";
import { costAgainstCube, figure } from "../figures.js";
import { uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";
import { describeShape } from "../plan.js";

/** The values lie in [0, 1), and each of three passes sums up to 81 of them in float32. */
const check = isWithin(5e-6);
const USUAL_SIGMA = 2;
/** Its radius is 7 instead of 8, so the weights are not all that changes. */
const NEW_SIGMA = 1.8;

const blur = (image, sigma = USUAL_SIGMA) => gaussian(image, { sigma, mode: "nearest" });

/** A tap for each voxel within four sigmas, along each axis. */
export const blurMultiplyAdds = (image, sigma) => image.size * image.ndim * (8 * sigma + 1);

function againstPeer(image, sigma, target) {
  return { task: "gaussian", args: { image, sigma }, check, target, multiplyAdds: blurMultiplyAdds(image, sigma) };
}

function cubeRow({ cube }, sigma, target) {
  return {
    name: `gaussian, sigma ${sigma}`,
    inputs: { image: input(uniformNoise, cube) },
    async run(bench, { image }) {
      const ours = await bench.stopwatch.measure(() => blur(image, sigma));
      const row = await withPeer(bench, ours, againstPeer(image, sigma, target));
      return await withCudaTime(bench, row, (copy) => blur(copy, sigma), image);
    },
  };
}

function oddShapeRow({ cube, oddShape }) {
  return {
    name: `gaussian, odd shape ${describeShape(oddShape)}`,
    inputs: { image: input(uniformNoise, oddShape), cube: input(uniformNoise, cube) },
    async run(bench, inputs) {
      const { image } = inputs;
      const ours = await bench.stopwatch.measure(() => blur(image));
      const cost = await costAgainstCube(bench, ours, blur, inputs);
      const row = await withPeer(bench, ours, againstPeer(image, USUAL_SIGMA));
      return { ...row, figures: [cost, ...row.figures] };
    },
  };
}

function newSigmaRow({ cube }) {
  return {
    name: `gaussian, first call with ${NEW_SIGMA} after ${USUAL_SIGMA}`,
    inputs: { image: input(uniformNoise, cube) },
    async run({ device, stopwatch, peer }, { image }) {
      await stopwatch.time(() => blur(image));
      let compiles = 0;
      device.engine.observer.compiled = () => compiles++;
      const ours = await stopwatch.measureOnce(() => blur(image, NEW_SIGMA));
      device.engine.observer.compiled = undefined;
      return {
        ...alone(ours),
        figures: [figure(compiles, "compiles", { atMost: 0 })],
        check: peer && check(ours.result, await peer.compute("gaussian", { image, sigma: NEW_SIGMA })),
      };
    },
  };
}

export function gaussianRows(plan) {
  return [
    cubeRow(plan, USUAL_SIGMA, plan.pick({ cpu: 6, cuda: 8 })),
    cubeRow(plan, 10, plan.pick({ cpu: 6, cuda: 15, webgpu: 6 })),
    oddShapeRow(plan),
    newSigmaRow(plan),
  ];
}
