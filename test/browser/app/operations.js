// Runs in Node.js as it is and in the browser minified, and must give the same in both.
import { kernel, openDevice } from "voxkiln";
import { gaussian, peakLocalMax, regionProps, thresholdOtsu, watershed } from "voxkiln/image";
import { spots } from "voxkiln/workflows";

const SHAPE = [12, 40, 44];

const markPeaks = kernel((k, peaks, markers) => {
  const [row] = k.index;
  if (row % 5 === 4) return;
  markers.set(peaks.get(row, 0), peaks.get(row, 1), peaks.get(row, 2), row + 1);
});

function ripples() {
  return new Uint16Array(SHAPE[0] * SHAPE[1] * SHAPE[2]).map((_, voxel) => {
    const [z, y, x] = [
      Math.floor(voxel / (SHAPE[1] * SHAPE[2])),
      Math.floor(voxel / SHAPE[2]) % SHAPE[1],
      voxel % SHAPE[2],
    ];
    const tent = (at, period) => Math.min(at % period, period - (at % period));
    return 5 * tent(z, 12) * tent(y, 14) * tent(x, 15) + ((voxel * 7919) % 31);
  });
}

/** Gives the device's id and details, and lists of numbers by name. */
export async function runOperations(request) {
  const device = (await openDevice(request)).scope();
  try {
    const image = device.array(ripples(), { shape: SHAPE });
    const peaks = await peakLocalMax(image, { minDistance: 4 });
    const markers = device.zeros(SHAPE, { dtype: "int32" });
    markPeaks.launch([peaks.shape[0]], peaks, markers);
    // Makes the CPU's memory grow under queued work.
    device.zeros([40 * 2 ** 20], { dtype: "uint8" });
    const basins = await watershed(image, markers);
    const { voxel_count, intensity_sum } = await regionProps(basins, { intensity: image });
    const exact = {
      peaks: await peaks.read(),
      basins: await basins.read(),
      voxel_count,
      intensity_sum,
      otsu: [await thresholdOtsu(image)],
      spots: [(await spots(image, { sigma: 1, threshold: "otsu" })).count],
    };
    return {
      id: device.id,
      details: device.details,
      exact: Object.fromEntries(Object.entries(exact).map(([name, values]) => [name, Array.from(values, Number)])),
      blurred: Array.from(await gaussian(image, { sigma: [1, 2, 5] }).read()),
    };
  } finally {
    device.dispose();
  }
}
