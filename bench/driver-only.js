// Rows that time voxkiln's own kernels where the vendor's libraries would take over.
import { openDevice } from "voxkiln";
import { copyToHost } from "./host.js";

/** The same row, run on the same card opened without the libraries and on copies of its inputs, which must be arrays. */
export function driverOnly(row) {
  return {
    ...row,
    name: `${row.name}, driver only`,
    async run(bench, inputs) {
      const device = await openDevice(bench.device.id, { vendorLibraries: false });
      const scope = device.scope();
      try {
        const copies = {};
        for (const [name, array] of Object.entries(inputs)) copies[name] = scope.array(await copyToHost(array));
        return await row.run({ ...bench, device: scope, stopwatch: bench.stopwatch.on(scope) }, copies);
      } finally {
        scope.dispose();
      }
    },
  };
}
