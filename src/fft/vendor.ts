/** A transform by the vendor's library, which neither converts, pads nor scales. */
import { copyElements, libraryMap } from "../array/elementwise/map.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import type { Fft } from "../array/vendor/fft.js";
import { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import type { Int, Out, Thread } from "../compiler/language.js";
import type { Complex, ComplexType, DType } from "../dtype.js";
import { padTo3D, type Shape, sameShape, sizeOf } from "../shape.js";
import { transformAxisByAxis } from "./all-axes.js";
import { type Input, release, type Side, sidesOf, type Transform, viewOf } from "./transform.js";

const MOST_AXES = 3;

/** One call does the last axes, of which a real signal's halved one must be the very last, or the first axis alone. */
export function suitsVendor({ axes, lengths, isReal }: Transform, { length: rank }: Shape): boolean {
  const areLast = axes.every((axis) => axis >= rank - axes.length) && (!isReal || axes.at(-1) === rank - 1);
  const isFirst = !isReal && axes.every((axis) => axis === 0);
  return (areLast || isFirst) && axes.length <= MOST_AXES && !lengths.includes(1);
}

const scaleSamples = libraryMap<{ dtype: DType }>(
  "scaleSamples",
  (k: Thread & { dtype: DType }, sample: number, scale: number): number | Complex => {
    const value = k.cast(k.dtype, sample) as number | Complex;
    return typeof value === "number" ? value * scale : { re: value.re * scale, im: value.im * scale };
  },
);

/**
 * At the last axis's zero and Nyquist frequencies, a real signal's spectrum is its own mirror image, conjugated. NumPy
 * ignores the part that is not, which the library may not do.
 */
const symmetrise = libraryKernel(function symmetrise(k, spectra: Out<ComplexType, 4>, nyquist: Int) {
  const [, depth, height] = spectra.shape;
  const [end, line] = k.index;
  const [slab, y] = [(line / height) | 0, line % height];
  const [batch, z, x] = [(slab / depth) | 0, slab % depth, end * nyquist];
  const [mirrorZ, mirrorY] = [(depth - z) % depth, (height - y) % height];
  if (z * height + y > mirrorZ * height + mirrorY) return;
  const [own, mirror] = [spectra.get(batch, z, y, x), spectra.get(batch, mirrorZ, mirrorY, x)];
  const [re, im] = [0.5 * (own.re + mirror.re), 0.5 * (own.im - mirror.im)];
  spectra.set(batch, mirrorZ, mirrorY, x, { re, im: -im });
  spectra.set(batch, z, y, x, { re, im });
});

function makeSpectrumOfReal(spectrum: View, { lengths }: Transform): void {
  const [depth, height, width] = padTo3D(spectrum.shape.slice(-lengths.length), 1);
  const shape = [spectrum.size / (depth * height * width), depth, height, width];
  const ends = lengths[lengths.length - 1] % 2 === 0 ? 2 : 1;
  symmetrise.launch([ends, sizeOf(shape.slice(0, -1))], spectrum.with(shape) as View<ComplexType>, width - 1);
}

/** A scaled copy, cut or padded with zeros. */
function fitted(work: Workspace, input: Input, { shape, dtype }: Side, scale: number): NDArray {
  const copy = work.empty(shape, dtype);
  let [target, source] = [viewOf(work, copy), viewOf(work, input)];
  for (const [axis, length] of shape.entries()) {
    const kept = Math.min(length, source.shape[axis]);
    copyElements(target.sliced(axis, kept, length - kept), 0);
    [target, source] = [target.sliced(axis, 0, kept), source.sliced(axis, 0, kept)];
  }
  if (scale === 1) copyElements(target, source);
  else scaleSamples({ dtype }).run(target, [source, scale]);
  release(input);
  return copy;
}

function fitsAsItIs(view: View, { shape, dtype }: Side, { isReal }: Transform): boolean {
  const isAligned = !isReal || view.offset % 2 === 0;
  return view.isContiguous && isAligned && view.dtype === dtype && sameShape(view.shape, shape);
}

function queue(library: Fft, operation: string, source: View, target: View, transform: Transform): boolean {
  const { axes, isReal, isInverse: inverse } = transform;
  const rank = axes.length;
  if (!isReal && rank === 1) return library.complexAlong(operation, source, target, { axis: axes[0], inverse });
  if (!isReal) return library.complex(operation, source, target, { rank, inverse });
  if (!inverse) return library.realToComplex(operation, source, target, { rank });
  makeSpectrumOfReal(source, transform);
  return library.complexToReal(operation, source, target, { rank });
}

/** For a transform that `suitsVendor`. Our own kernels step in if the library cannot plan it. */
export function transformByVendor(work: Workspace, library: Fft, input: Input, transform: Transform): NDArray {
  const { isReal, isInverse, scale } = transform;
  const [from, to] = sidesOf(input.shape, transform);
  const wouldBeSpoilt = isReal && isInverse && input instanceof View;
  const needsCopy = wouldBeSpoilt || !fitsAsItIs(viewOf(work, input), from, transform);
  const source = needsCopy ? fitted(work, input, from, scale) : input;
  const scaleLeft = needsCopy ? 1 : scale;

  const result = isReal || source instanceof View ? work.empty(to.shape, to.dtype) : source;
  const target = viewOf(work, result);
  if (!queue(library, work.operation, viewOf(work, source), target, transform)) {
    if (result !== source) result.dispose();
    return transformAxisByAxis(work, source, { ...transform, scale: scaleLeft });
  }
  if (result !== source) release(source);
  if (scaleLeft !== 1) scaleSamples({ dtype: to.dtype }).run(target, [target, scaleLeft]);
  return result;
}
