import { peakLocalMax } from "voxkiln/image";
import { withCudaTime } from "../against-cuda.js";
import { isEqual } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { blurredNoise, uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

const findPeaks = (image) => peakLocalMax(image, { minDistance: 1 });

function peakRow(name, source, target) {
  return {
    name,
    inputs: { image: source },
    async run(bench, { image }) {
      const ours = await bench.stopwatch.measure(() => findPeaks(image));
      const checked = await withPeer(bench, ours, { task: "peaks", args: { image }, check: isEqual, target });
      const row = await withCudaTime(bench, checked, findPeaks, image);
      const isUnsorted = row.peer && bench.plan.isGpu;
      return isUnsorted ? { ...row, note: "CuPy's time is for filter, compare and argwhere, with no sort" } : row;
    },
  };
}

export function peakRows({ cube, pick }) {
  return [
    peakRow("peaks, blurred noise", input(blurredNoise, cube), pick({ cpu: 8, cuda: 10 })),
    peakRow("peaks, raw noise", input(uniformNoise, cube)),
  ];
}
