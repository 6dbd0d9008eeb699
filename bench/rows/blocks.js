// Both sides cut the same blocks from a volume in ordinary memory, and leave their result there.
import { greater } from "voxkiln";
import { gaussian, label, openVolume, readVolume } from "voxkiln/blocks";
import { isEqual, isWithin } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { copyToHost } from "../host.js";
import { blurredNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";
import { blurMultiplyAdds } from "./gaussian.js";

const SIGMA = 2;
const MASK_LEVEL = 0.505;

const blobMask = (scope, shape) => greater(blurredNoise(scope, shape), MASK_LEVEL);

async function labelAll(volume, where) {
  const { labels } = await label(volume, { connectivity: 1, ...where });
  return await readVolume(labels).finally(() => labels.close());
}

function blockRow({ cube: [side], isGpu }, name, { make, work, args, multiplyAddsOf, ...comparison }) {
  const blockShape = [side >> 1, side, side];
  return {
    name: `in blocks, ${name}`,
    skipped: isGpu ? "its peer runs on the CPU: run it with --device cpu" : undefined,
    inputs: { image: input(make, [side, 2 * side, 2 * side]) },
    async run(bench, { image }) {
      const volume = await openVolume(await copyToHost(image));
      const ours = await bench.stopwatch.measure(async () => {
        const { data, shape } = await work(volume, { device: bench.device, blockShape });
        return { data, shape };
      });
      return await withPeer(bench, ours, {
        ...comparison,
        args: { image, block_shape: blockShape, ...args },
        multiplyAdds: multiplyAddsOf?.(image),
      });
    },
  };
}

export function blockRows(plan) {
  return [
    blockRow(plan, `gaussian, sigma ${SIGMA}`, {
      make: blurredNoise,
      work: (volume, where) => readVolume(gaussian(volume, { sigma: SIGMA }), where),
      task: "gaussian_in_blocks",
      args: { sigma: SIGMA },
      multiplyAddsOf: (image) => blurMultiplyAdds(image, SIGMA),
      check: isWithin(5e-6),
      target: 4,
    }),
    blockRow(plan, "label", { make: blobMask, work: labelAll, task: "label_in_blocks", check: isEqual, target: 2 }),
  ];
}
