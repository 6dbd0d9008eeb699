/** The ways in which real signals and half spectra pass through a complex transform. */
import { libraryKernel } from "../../array/kernel.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { Complex, ComplexType } from "../../dtype.js";
import { BUTTERFLY_HELPERS, type ButterflyThread } from "./butterflies.js";

/**
 * - `pairs`: two neighbouring real samples are one complex sample, which halves the length.
 * - `untangled`: the half spectrum of a real signal, from the spectrum of its pairs. It comes out doubled.
 * - `tangled`: the reverse.
 * - `mirrored`: the whole spectrum of a real signal of odd length, from its first half.
 */
export type Packing = "plain" | "pairs" | "untangled" | "tangled" | "mirrored";

/** A table of roots of unity holds the first 2^FINE_BITS, and then every 2^FINE_BITS-th. */
export const FINE_BITS = 10;

type Samples = (position: number) => Complex;

export interface PackingThread extends ButterflyThread {
  FINE_BITS: number;
  rootOfUnity(roots: In<ComplexType>, exponent: number): Complex;
  samplesOf(source: In, start: number, stride: number, count: number): Samples;
  repacked(packing: Packing, at: Samples, position: number, length: number, roots: In<ComplexType>): Complex;
}

function rootOfUnity(k: PackingThread, roots: In<ComplexType>, exponent: number): Complex {
  const fine = 1 << k.FINE_BITS;
  return k.times(roots[exponent & (fine - 1)], roots[fine + (exponent >> k.FINE_BITS)]);
}

/** A real or complex line, with zeros after its `count` samples. It has no branch, so that a GPU can batch the loads. */
function samplesOf(_k: PackingThread, source: In, start: number, stride: number, count: number): Samples {
  return (position) => {
    const stored = source[start + Math.min(position, count - 1) * stride] as number | Complex;
    const { re, im } = typeof stored === "number" ? { re: stored, im: 0 } : stored;
    return { re: position < count ? re : 0, im: position < count ? im : 0 };
  };
}

/** `length` is that of the complex transform, and `roots` are of twice that order. */
function repacked(
  k: PackingThread,
  packing: Packing,
  at: Samples,
  position: number,
  length: number,
  roots: In<ComplexType>,
): Complex {
  if (packing === "plain") return at(position);
  if (packing === "pairs") return { re: at(2 * position).re, im: at(2 * position + 1).re };
  if (packing === "mirrored") {
    const { re, im } = at(Math.min(position, length - position));
    return { re, im: position === 0 ? 0 : 2 * position < length ? im : -im };
  }
  const root = k.rootOfUnity(roots, position);
  const mix = (own: Complex, opposite: Complex, turn: Complex): Complex => {
    const mirror = { re: opposite.re, im: -opposite.im };
    return k.plus(k.plus(own, mirror), k.times(k.minus(own, mirror), turn));
  };
  const isEnd = position === 0 || position === length;
  if (packing === "untangled") {
    const { re, im } = mix(at(isEnd ? 0 : position), at(isEnd ? 0 : length - position), { re: root.im, im: -root.re });
    return { re, im: isEnd ? 0 : im };
  }
  const realAtEnds = ({ re, im }: Complex): Complex => ({ re, im: isEnd ? 0 : im });
  return mix(realAtEnds(at(position)), realAtEnds(at(length - position)), { re: root.im, im: root.re });
}

export const PACKING_HELPERS = { ...BUTTERFLY_HELPERS, rootOfUnity, samplesOf, repacked };

/** For transforms of several passes, none of which holds a whole line. The arrays are [outer, samples, inner]. */
export const repackLines = libraryKernel(
  function repackLines(
    k,
    source: In<ComplexType, 3>,
    target: Out<ComplexType, 3>,
    roots: In<ComplexType>,
    length: Int,
  ) {
    const [, count, inner] = source.shape;
    const [flat] = k.index;
    const row = (flat / inner) | 0;
    const outer = (row / target.shape[1]) | 0;
    const at = k.samplesOf(source, outer * count * inner + flat - row * inner, inner, count);
    target[flat] = k.repacked(k.packing, at, row - outer * target.shape[1], length, roots);
  },
  { constants: { FINE_BITS, packing: "plain" as Packing }, helpers: PACKING_HELPERS },
);
