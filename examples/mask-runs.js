// The first and last voxel of each run of a 3D mask along x, collected by append.
// Run it with: node examples/mask-runs.js
import { fileURLToPath } from "node:url";
import { greater, kernel, openDevice } from "voxkiln";
import { gaussian } from "voxkiln/image";

const pushRuns = kernel((k, mask, runs) => {
  const [z, y, x] = k.index;
  const startsRun = mask.get(z, y, x) && (x === 0 || !mask.get(z, y, x - 1));
  if (!startsRun) return;
  let last = x;
  while (last + 1 < mask.shape[2] && mask.get(z, y, last + 1)) last++;
  runs.push([z, y, x, last]);
});

/** A uint16 row of z, y, first x and last x for each run, in no fixed order. */
export async function findRuns(mask, capacity = 1024) {
  const runs = mask.device.appendList({ capacity, columns: 4, dtype: "uint16" });
  try {
    pushRuns.launch(mask.shape, mask, runs);
    const { count, overflow } = await runs.status();
    // A list that was too short has counted what it missed.
    return await (overflow > 0 ? findRuns(mask, count + overflow) : runs.toArray());
  } finally {
    runs.dispose();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const device = await openDevice();
  const mask = greater(gaussian(device.random(1).uniform([32, 64, 64]), { sigma: 2 }), 0.51);
  console.log(await (await findRuns(mask)).format());
}
