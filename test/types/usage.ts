// Never run. Each line must compile, except those that expect an error, which must not.
import {
  type Append,
  add,
  argmax,
  type Complex,
  divide,
  type Float,
  greater,
  type In,
  kernel,
  NDArray,
  type Out,
  openDevice,
  sort,
  sum,
  vectorize,
} from "voxkiln";
import { label, mapBlocks, openVolume, spots, type Volume } from "voxkiln/blocks";
import { fft, fftconvolve, fftfreq, irfftn, phaseCrossCorrelation, rfftn, richardsonLucy } from "voxkiln/fft";
import { gaussian } from "voxkiln/image";
import { eigh, matmul, type QrOptions, qr, type SvdOptions, solve, svd } from "voxkiln/linalg";
import { buildIndex, guidedFilter, nearestNeighbors, subtractOrigin } from "voxkiln/points";

type Same<A, B> = [A, B] extends [B, A] ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };

const device = await openDevice();
const floats = device.zeros([4, 4, 4]);
const bytes = device.zeros([4, 3], { dtype: "uint8" });
const counts = device.array(new Int32Array(1));
const waves = device.zeros([4], { dtype: "complex64" });
const rows = device.appendList({ capacity: 8, columns: 3, dtype: "uint16" });

typeOf(bytes.T.slice("::2").copy()).is<NDArray<"uint8">>(true);
typeOf(add(bytes, bytes.astype("int8"))).is<NDArray<"int16">>(true);
typeOf(add(floats, 1)).is<NDArray<"float32">>(true);
typeOf(add(waves, floats.astype("float64"))).is<NDArray<"complex128">>(true);
typeOf(add(bytes, bytes, { out: counts })).is<NDArray<"int32">>(true);
typeOf(divide(counts, counts)).is<NDArray<"float32">>(true);
typeOf(greater(floats, 0)).is<NDArray<"bool">>(true);
typeOf(sort(bytes)).is<NDArray<"uint8">>(true);
typeOf(argmax(floats)).is<NDArray<"int32">>(true);
typeOf(await sum(bytes).item()).is<bigint>(true);
typeOf(await waves.get(0)).is<Complex>(true);
typeOf(await gaussian(bytes).read()).is<Float32Array>(true);
typeOf(await rows.toArray()).is<NDArray<"uint16">>(true);
// @ts-expect-error: this is how a wrong type shows above
typeOf(floats).is<NDArray<"int32">>(true);
// @ts-expect-error: host data
add(floats, new Float32Array(4));
// @ts-expect-error: Python's spelling of an option
sum(floats, { axes: 0 });
// @ts-expect-error: no such dtype
floats.astype("float");

const listBright = kernel(
  (k, image: In<"float32", 3>, level: Float, found: Append<"uint16">, count: Out<"int32", 1>) => {
    const [z, y, x] = k.index;
    if (image.get(z, y, x) > level) found.push([z, y, x]);
    k.atomicAdd(count, 0, 1);
    // @ts-expect-error: three axes take three indices
    image.get(y, x);
    // @ts-expect-error: it is only read
    image[0] = 1;
    // @ts-expect-error: likewise
    k.atomicAdd(image, 0, 1);
  },
);
listBright.launch(floats.shape, floats, 0.9, rows, counts);
await listBright.debug(floats.shape, floats, 0.9, rows, counts);
// @ts-expect-error: the image has another dtype
listBright.launch(floats.shape, bytes, 0.9, rows, counts);
// @ts-expect-error: an array where a number belongs
listBright.launch(floats.shape, floats, floats, rows, counts);
// @ts-expect-error: an array where a list belongs
listBright.launch(floats.shape, floats, 0.9, bytes, counts);
// @ts-expect-error: the list has another dtype
listBright.launch(floats.shape, floats, 0.9, device.appendList({ capacity: 1 }), counts);
// @ts-expect-error: one is missing
listBright.launch(floats.shape, floats, 0.9, rows);
// @ts-expect-error: debug takes what launch takes
await listBright.debug(floats.shape, floats, "0.9", rows, counts);

kernel(
  (k, points: In<"float32", 2>, matrices: Out<"float32", 3>, spectrum: Out<"complex64", 1>) => {
    const [i] = k.index;
    matrices.set(i, k.inverse(matrices.mat3(i)));
    matrices.set(i, 0, k.solve(matrices.mat3(i), points.vec3(i)));
    spectrum[i] = { re: spectrum[i].im * k.gain, im: k.square(i) };
    // @ts-expect-error: the helper takes a number
    k.square(points);
    // @ts-expect-error: there is no such constant
    k.offset;
  },
  { constants: { gain: 2 }, helpers: { square: (_: unknown, x: number) => x * x } },
);

const softThreshold = vectorize((x, t) => Math.sign(x) * Math.max(Math.abs(x) - t, 0));
softThreshold(floats, 0.5);
typeOf(softThreshold(floats, floats, { out: floats })).is<NDArray<"float32">>(true);
typeOf(softThreshold(floats, 1, { dtype: "uint8" })).is<NDArray<"uint8">>(true);
typeOf(vectorize((x) => x > 0)(floats)).is<NDArray<"bool">>(true);
vectorize((z: Complex) => z.re)(waves);
vectorize((k, x) => k.gain * x, { constants: { gain: 2 } })(floats);
// @ts-expect-error: one is missing
softThreshold(floats);
// @ts-expect-error: text
softThreshold(floats, "0.5");
// @ts-expect-error: the function takes complex numbers
vectorize((z: Complex) => z.re)(floats);
// @ts-expect-error: a parameter is one element, not the array
vectorize((x) => x[0]);

typeOf(fft(bytes)).is<NDArray<"complex64">>(true);
typeOf(irfftn(rfftn(floats.astype("float64")), { s: floats.shape })).is<NDArray<"float64">>(true);
typeOf(fftfreq(device, 8)).is<NDArray<"float32">>(true);
typeOf(fftconvolve(waves, floats.astype("float64"))).is<NDArray<"complex128">>(true);
typeOf(richardsonLucy(bytes, floats)).is<NDArray<"float32">>(true);
typeOf((await phaseCrossCorrelation(floats, floats)).shift).is<number[]>(true);
// @ts-expect-error: the signal is not real
rfftn(waves);
// @ts-expect-error: one axis takes `n`
fft(waves, { s: [8] });
richardsonLucy(floats as NDArray, floats as NDArray);
rfftn(floats as NDArray);

typeOf(matmul(waves, floats.astype("float64"))).is<NDArray<"complex128">>(true);
typeOf(await solve(bytes, floats)).is<NDArray<"float32">>(true);
typeOf((await svd(waves)).s).is<NDArray<"float32">>(true);
typeOf(await svd(waves, { computeUv: false })).is<NDArray<"float32">>(true);
typeOf((await eigh(waves)).eigenvectors).is<NDArray<"complex64">>(true);
typeOf(await qr(bytes, { mode: "r" })).is<NDArray<"float32">>(true);
await Promise.all([svd(floats, {} as SvdOptions), qr(floats, {} as QrOptions)]);

const { points: offsets } = subtractOrigin(device, new Float64Array(3));
const wideOffsets = subtractOrigin(device, new Float64Array(3), { dtype: "float64" }).points;
typeOf(await guidedFilter(offsets.astype("int32"))).is<NDArray<"float32">>(true);
typeOf(await guidedFilter(wideOffsets)).is<NDArray<"float64">>(true);
typeOf((await nearestNeighbors(await buildIndex(offsets), offsets)).distances).is<NDArray<"float32">>(true);
typeOf((await nearestNeighbors(await buildIndex(wideOffsets), offsets)).distances).is<NDArray<"float64">>(true);

const volume = await openVolume("stack.tif", { channel: 0 });
const mask = mapBlocks([volume, volume], ([a, b]) => greater(a, b), { dtype: "bool" });
typeOf((await label(mask, { memory: "2G", device: [device] })).labels).is<Volume>(true);
typeOf((await spots(volume, { sigma: 2 })).uncertain.labels).is<readonly number[]>(true);
// @ts-expect-error: an array is not a volume
label(floats);
// @ts-expect-error: a device makes arrays
new NDArray();
