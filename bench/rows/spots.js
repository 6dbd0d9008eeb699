// The whole job from uint16, without files.
import { openDevice } from "voxkiln";
import { spots } from "voxkiln/workflows";
import { withCudaTime } from "../against-cuda.js";
import { isEqual } from "../checks/arrays.js";
import { hasSameObjects, isSelfConsistent } from "../checks/objects.js";
import { alone, withPeer, withPeerPerVoxel } from "../compare.js";
import { costAgainstCube, figure } from "../figures.js";
import { demandOf } from "../floor.js";
import { copyToHost, moveToHost } from "../host.js";
import { crowdedStack, tiledEmbryo, WHY_NO_EMBRYO } from "../inputs/stacks.js";
import { input } from "../inputs/store.js";
import { cubeOf, describeShape } from "../plan.js";
import { blurMultiplyAdds } from "./gaussian.js";

export const SPOTS_OPTIONS = { sigma: 2, minDistance: 3 };
const RECIPE = { task: "spots", check: hasSameObjects };

const findSpots = (image) => spots(image, SPOTS_OPTIONS);
const recipeArguments = (image) => ({ image, sigma: SPOTS_OPTIONS.sigma, distance: SPOTS_OPTIONS.minDistance });

const demandOfJob = (image, { result }) => demandOf({ image }, result, blurMultiplyAdds(image, SPOTS_OPTIONS.sigma));

async function findSpotsFromHost(device, stack) {
  const image = device.array(stack);
  try {
    return await moveToHost(await findSpots(image));
  } finally {
    image.dispose();
  }
}

function memoryFigure({ peakBytes }, image) {
  const bytes = peakBytes / image.size + Uint16Array.BYTES_PER_ELEMENT;
  return figure(bytes, "bytes per voxel at the peak", { atMost: 24 });
}

function cubeRow({ cube, scikitCube, isGpu, pick }) {
  return {
    name: "spots, the whole job",
    inputs: { full: input(crowdedStack, cube), small: input(crowdedStack, scikitCube) },
    async run(bench, { full, small }) {
      const ours = await bench.stopwatch.measure(() => findSpots(full));
      const row = await withPeerPerVoxel(bench, ours, {
        ...RECIPE,
        work: ({ image }) => findSpots(image),
        full: recipeArguments(full),
        small: recipeArguments(small),
        target: isGpu ? undefined : 10,
        multiplyAdds: blurMultiplyAdds(full, SPOTS_OPTIONS.sigma),
      });
      if (isGpu) row.figures.unshift(figure(ours.timing.median, "ms", { atMost: pick({ cuda: 30 }) }));
      row.figures.push(memoryFigure(ours, full), figure(ours.result.count, "objects"));
      return await withCudaTime(bench, row, findSpots, full);
    },
  };
}

function transfersRow({ cube }) {
  return {
    name: "spots, with upload and download",
    inputs: { image: input(crowdedStack, cube) },
    async run({ device, stopwatch }, { image }) {
      const stack = await copyToHost(image);
      const ours = await stopwatch.measure(() => findSpotsFromHost(device, stack));
      const { passed, detail } = isEqual(ours.result.labels, (await moveToHost(await findSpots(image))).labels);
      return { ...alone(ours), check: { passed, detail: `against our own run without transfers: ${detail}` } };
    },
  };
}

/** For shapes on which scikit-image would take minutes. */
async function withOwnCpu({ peer }, ours, image) {
  if (!peer) return alone(ours);
  const onCpu = await findSpotsFromHost(await openDevice("cpu"), await copyToHost(image));
  const { passed, detail } = hasSameObjects(ours.result, onCpu, 0);
  return { ...alone(ours), check: { passed, detail }, note: "checked against our own CPU device, not a peer" };
}

function variantRow({ cube, isGpu }, name, source) {
  return {
    name,
    inputs: { image: source, cube: input(crowdedStack, cube) },
    async run(bench, inputs) {
      const { image } = inputs;
      const ours = await bench.stopwatch.measure(() => findSpots(image));
      const cost = await costAgainstCube(bench, ours, findSpots, inputs);
      const row = isGpu
        ? await withOwnCpu(bench, ours, image)
        : await withPeer(bench, ours, { ...RECIPE, args: recipeArguments(image) });
      return { ...row, demand: demandOfJob(image, ours), figures: [cost, ...row.figures] };
    },
  };
}

/** The default: it also estimates the objects' size, takes off the background and splits by shape. */
function automaticRow({ cube }) {
  return {
    name: "spots, with no options",
    inputs: { image: input(crowdedStack, cube) },
    async run({ stopwatch }, { image }) {
      const ours = await stopwatch.measure(() => spots(image));
      return {
        ...alone(ours),
        demand: demandOf({ image }, ours.result),
        check: isSelfConsistent(ours.result, await image.read()),
        note: "no peer has this recipe, so it is checked only against itself",
      };
    },
  };
}

function doubledRow({ cube, isGpu }) {
  const shape = cubeOf(2 * cube[0]);
  return {
    name: "spots, completes at twice the size",
    skipped: isGpu ? "it is about the CPU device: run it with --device cpu" : undefined,
    inputs: { image: input(crowdedStack, shape) },
    async run({ stopwatch }, { image }) {
      const ours = await stopwatch.measureOnce(() => findSpots(image));
      return {
        ...alone(ours),
        demand: demandOfJob(image, ours),
        figures: [memoryFigure(ours, image)],
        check: isSelfConsistent(ours.result, await image.read()),
        note: `one run at ${describeShape(shape)}, checked only against itself`,
      };
    },
  };
}

export function spotsRows(plan) {
  const { cube, oddShape } = plan;
  return [
    cubeRow(plan),
    transfersRow(plan),
    variantRow(plan, `spots, odd shape ${describeShape(oddShape)}`, input(crowdedStack, oddShape)),
    { ...variantRow(plan, "spots, tiled embryo", input(tiledEmbryo, cube)), skipped: WHY_NO_EMBRYO },
    automaticRow(plan),
    doubledRow(plan),
  ];
}
