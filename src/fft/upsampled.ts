/** An inverse transform at a few places between the samples, as a matrix product along each axis. */
import { libraryMap } from "../array/elementwise/map.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import type { Workspace } from "../array/workspace.js";
import type { In, Out, Thread } from "../compiler/language.js";
import { type Complex, type ComplexType, type FloatType, partType } from "../dtype.js";
import { ceilDivide, linesAlong, padTo3D, type Shape } from "../shape.js";
import { unitCircle } from "./tables.js";

const PLACES_PER_THREAD = 4;

/**
 * Sums along the middle axis, with the real and the imaginary parts of the waves apart. The spectrum can then be read
 * as plain floats, which neighbouring threads find side by side.
 */
const weighParts = libraryKernel(
  function weighParts(k, spectrum: In<FloatType, 3>, waves: In<ComplexType, 2>, sums: Out<FloatType, 4>) {
    const [outer, batch, column] = k.index;
    const [placeCount, length] = waves.shape;
    const places = k
      .unroll(k.PLACES_PER_THREAD)
      .map((turn) => Math.min(batch * k.PLACES_PER_THREAD + turn, placeCount - 1));
    const [byCosine, bySine] = [k.local(sums.dtype, places.length), k.local(sums.dtype, places.length)];
    for (let frequency = 0; frequency < length; frequency++) {
      const value = spectrum.get(outer, frequency, column);
      for (const [turn, place] of places.entries()) {
        const { re, im } = waves.get(place, frequency);
        byCosine[turn] = k.fma(value, re, byCosine[turn]);
        bySine[turn] = k.fma(value, im, bySine[turn]);
      }
    }
    for (const [turn, place] of places.entries()) {
      sums.set(0, outer, place, column, byCosine[turn]);
      sums.set(1, outer, place, column, bySine[turn]);
    }
  },
  { constants: { PLACES_PER_THREAD } },
);

const joinParts = libraryMap(
  "joinParts",
  (_k: Thread, byCosine: Complex, bySine: Complex): Complex => ({
    re: byCosine.re - bySine.im,
    im: byCosine.im + bySine.re,
  }),
);

function inverseAlong(
  work: Workspace,
  spectrum: NDArray<ComplexType>,
  axis: number,
  places: readonly number[],
): NDArray<ComplexType> {
  const { dtype } = spectrum;
  const part = partType(dtype) as FloatType;
  const [outer, length, inner] = linesAlong(spectrum.shape, axis);
  const frequencyAt = (index: number): number => (2 * index < length ? index : index - length) / length;
  const waves = unitCircle(
    dtype,
    places.length * length,
    (index) => -places[Math.floor(index / length)] * frequencyAt(index % length),
  );
  const result = work.empty(spectrum.shape.with(axis, places.length), dtype);
  const sums = work.empty([2, ...result.shape], dtype);
  weighParts.launch(
    [outer, ceilDivide(places.length, PLACES_PER_THREAD), 2 * inner],
    spectrum.reinterpret(part, [outer, length, 2 * inner]),
    work.upload(waves, dtype, [places.length, length]),
    sums.reinterpret(part, [2, outer, places.length, 2 * inner]),
  );
  const [target, ...parts] = [result, sums.slice(0), sums.slice(1)].map((array) => array.viewFor(work.operation));
  joinParts().run(target, parts);
  return result;
}

const mirrorHalf = libraryKernel(function mirrorHalf(k, half: In<ComplexType, 3>, whole: Out<ComplexType, 3>) {
  const [z, y, x] = k.index;
  const [depth, height, width] = whole.shape;
  if (x < half.shape[2]) whole.set(z, y, x, half.get(z, y, x));
  else {
    const { re, im } = half.get(z === 0 ? 0 : depth - z, y === 0 ? 0 : height - y, width - x);
    whole.set(z, y, x, { re, im: -im });
  }
});

/** The spectrum of a real image of this shape, of up to three axes, from its first half. */
export function wholeSpectrum(work: Workspace, half: NDArray<ComplexType>, shape: Shape): NDArray<ComplexType> {
  const whole = work.empty(shape, half.dtype);
  const [from, to] = [half, whole].map((array) => array.viewFor(work.operation).with(padTo3D(array.shape, 1)));
  mirrorHalf.launch(to.shape, from, to);
  return whole;
}

/** The unscaled inverse transform of a plain spectrum, on the grid of these places along each axis. */
export function inverseAt(
  work: Workspace,
  spectrum: NDArray<ComplexType>,
  grid: readonly (readonly number[])[],
): NDArray<ComplexType> {
  return grid.reduce((partial, places, axis) => inverseAlong(work, partial, axis, places), spectrum);
}
