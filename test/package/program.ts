// A user's program that calls on every entry point. Its exports make the compiler name their types.
import { type In, kernel, type Out, openDevice, sum } from "voxkiln";
import * as blocks from "voxkiln/blocks";
import { rfftn } from "voxkiln/fft";
import { gaussian, peakLocalMax } from "voxkiln/image";
import { readImage, readPoints, writeImage, writePoints } from "voxkiln/io";
import { solve } from "voxkiln/linalg";
import { nearestNeighbors } from "voxkiln/points";
import { view } from "voxkiln/viewer";
import { spots } from "voxkiln/workflows";

// The program also compiles without the types of Node.js and of the DOM.
declare const console: { log(line: string): void };

const device = await openDevice("cpu");
using scope = device.scope();

const data = new Uint16Array(16 * 32 * 32);
data[(4 * 32 + 8) * 32 + 9] = 3000;
data[(11 * 32 + 22) * 32 + 20] = 2000;
const shape = [16, 32, 32];
await writeImage("two spots.ome.zarr", { data, shape });
await writeImage("två punkter.tif", await readImage("two spots.ome.zarr"), { compression: "deflate" });
export const stack = await readImage("två punkter.tif");
const image = scope.array(stack);

export const double = kernel((k, values: In<"float32", 1>, doubled: Out<"float32", 1>) => {
  const [i] = k.index;
  doubled.set(i, 2 * values.get(i));
});
const doubled = scope.zeros([3]);
double.launch([3], scope.array([1, 2, 3]), doubled);

await writePoints("line.ply", { positions: Float32Array.of(0, 0, 0, 1, 0, 0, 5, 0, 0) });
export const { positions, header, faces } = await readPoints("line.ply");
export const nearest = await nearestNeighbors(scope.array(positions, { shape: [3, 3] }), scope.array([[4, 0, 0]]));

const settings = { sigma: 1, minDistance: 2, threshold: 20 };
export const { count, parameters, objects } = await spots(image, settings);
const volume = await blocks.openVolume("två punkter.tif");
export const { labels, uncertain } = await blocks.spots(volume, { ...settings, device, blockShape: 16 });
export const { layers } = await view(stack, { output: "two spots.html", open: false });

const matrix = scope.array(Float32Array.of(2, 0, 0, 4), { shape: [2, 2] });
const answers = {
  sum: Number(await sum(image).item()),
  kernel: [...(await doubled.read())],
  peaks: [...(await (await peakLocalMax(gaussian(image, { sigma: 1 }), { thresholdAbs: 20 })).read())],
  nearest: [...(await nearest.indices.read())],
  solution: [...(await (await solve(matrix, scope.array([6, 8]))).read())],
  zeroFrequency: (await rfftn(doubled).get(0)).re,
  spots: count,
  labelsInBlocks: [...new Set<number | bigint>((await blocks.readVolume(labels, { device })).data)].sort(),
  layers: layers.map(({ kind }) => kind),
};
await labels.close();
await volume.close();
console.log(JSON.stringify(answers));
