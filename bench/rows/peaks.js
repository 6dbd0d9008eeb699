import { peakLocalMax } from "voxkiln/image";
import { isEqual } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { blurredNoise, uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

function peakRow(name, source, target) {
  return {
    name,
    inputs: { image: source },
    async run(bench, { image }) {
      const ours = await bench.stopwatch.measure(() => peakLocalMax(image, { minDistance: 1 }));
      const row = await withPeer(bench, ours, { task: "peaks", args: { image }, check: isEqual, target });
      const isUnsorted = row.peer && bench.plan.isGpu;
      return isUnsorted ? { ...row, note: "CuPy's time is for filter, compare and argwhere, with no sort" } : row;
    },
  };
}

export function peakRows({ cube, isGpu }) {
  return [
    peakRow("peaks, blurred noise", input(blurredNoise, cube), isGpu ? 5 : 8),
    peakRow("peaks, raw noise", input(uniformNoise, cube)),
  ];
}
