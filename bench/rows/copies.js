// Moving the cube: the floor of one pass over it, and the way to and from a GPU.
import { isEqual } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { figure } from "../figures.js";
import { copyToHost } from "../host.js";
import { uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

/** `prepare` gives the work to time. `passes` counts how often the cube's bytes are read or written. */
function moveRow({ cube, pick }, task, passes, prepare, targets = {}) {
  return {
    name: task,
    inputs: { image: input(uniformNoise, cube) },
    async run(bench, { image }) {
      const ours = await bench.stopwatch.measure(await prepare(image));
      const row = await withPeer(bench, ours, { task, args: { image }, check: isEqual, target: pick(targets) });
      const gigabytes = (passes * image.size * Float32Array.BYTES_PER_ELEMENT) / 1e9;
      const rate = ({ median }, unit) => figure(gigabytes / (median / 1000), unit);
      row.figures.push(rate(ours.timing, "GB/s"));
      if (row.peer) row.figures.push(rate(row.peer.timing, `GB/s for ${row.peer.name}`));
      // A transfer is bound by the bus, not by the device's memory.
      return task === "copy" ? row : { ...row, demand: undefined };
    },
  };
}

async function prepareUpload(image) {
  const host = await copyToHost(image);
  return () => image.device.array(host);
}

export function copyRows(plan) {
  const copy = moveRow(plan, "copy", 2, (image) => () => image.copy());
  if (!plan.isGpu) return [copy];
  return [
    copy,
    moveRow(plan, "upload", 1, prepareUpload, { cuda: 2 }),
    moveRow(plan, "download", 1, (image) => () => copyToHost(image), { cuda: 2 }),
  ];
}
