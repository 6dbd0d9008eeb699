import { requireChoice, requireNumber, requireOptions, wholeFrom } from "../array/arguments.js";
import { abs } from "../array/elementwise/arithmetic.js";
import { libraryMap } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import { argmax } from "../array/reduce/extremes.js";
import { sum } from "../array/reduce/sums.js";
import type { View } from "../array/view.js";
import { Workspace } from "../array/workspace.js";
import type { Thread } from "../compiler/language.js";
import { type Complex, type ComplexType, isComplex, partType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { coordinatesOf, describeShape } from "../shape.js";
import { runTransform } from "./dispatch.js";
import { spectrumType, type Transform, viewOf } from "./transform.js";
import { inverseAt, wholeSpectrum } from "./upsampled.js";

const OPERATION = "phaseCrossCorrelation";
const EPSILON = { complex64: 2 ** -23, complex128: 2 ** -52 };

export interface PhaseCrossCorrelationOptions {
  /** The shift is found to within one over this of a pixel. Default 1. */
  upsampleFactor?: number;
  /** With "phase", the default, all frequencies weigh the same. With null it is a plain correlation, which suits noise. */
  normalization?: "phase" | null;
}

export interface Registration {
  /** What `moving` must be shifted by to lie on `reference`, in pixels along each axis. */
  readonly shift: number[];
  /** The normalised RMS difference that is left after the shift. It has that meaning only without normalization. */
  readonly error: number;
  /** The difference of the images' global phases, in radians. */
  readonly phaseDiff: number;
}

const crossPower = libraryMap<{ isNormalized: boolean }>(
  "crossPower",
  (k: Thread & { isNormalized: boolean }, a: Complex, b: Complex, least: number): Complex => {
    const [re, im] = [a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im];
    if (!k.isNormalized) return { re, im };
    const magnitude = Math.max(Math.hypot(re, im), least);
    return { re: re / magnitude, im: im / magnitude };
  },
);

const squaredMagnitude = libraryMap<{ dtype: string }>(
  "squaredMagnitude",
  (k: Thread & { dtype: ComplexType }, value: number): number => {
    const { re, im } = k.cast(k.dtype, value);
    return re * re + im * im;
  },
);

function energyOf(work: Workspace, image: View, dtype: ComplexType): NDArray {
  using squares = work.empty(image.shape, partType(dtype));
  squaredMagnitude({ dtype }).run(squares.viewFor(OPERATION), [image]);
  return sum(squares);
}

async function requireFinite(argument: string, energy: NDArray): Promise<number> {
  const value = (await energy.item()) as number;
  if (Number.isFinite(value)) return value;
  const remedy = "Replace such values first, for example with where() and isfinite().";
  const received = Number.isNaN(value) ? "an image with NaN" : "an image with infinite or huge values";
  throw new ArgumentError(OPERATION, { argument, expected: "finite", received, remedy });
}

async function peakOf(correlation: NDArray): Promise<{ place: number[]; height: Complex }> {
  using magnitudes = abs(correlation);
  const place = coordinatesOf(await argmax(magnitudes).item(), correlation.shape);
  const height = (await correlation.get(...place)) as number | Complex;
  return { place, height: typeof height === "number" ? { re: height, im: 0 } : height };
}

function crossSpectrum(work: Workspace, images: View[], forward: Transform, isNormalized: boolean): NDArray {
  const product = runTransform(work, images[0], forward);
  using other = runTransform(work, images[1], forward);
  const spectra = [product, other].map((spectrum) => viewOf(work, spectrum));
  crossPower({ isNormalized }).run(spectra[0], [...spectra, 100 * EPSILON[forward.dtype]]);
  return product;
}

/**
 * The translation between two images, as scikit-image's `phase_cross_correlation` (Guizar-Sicairos, Thurman and Fienup,
 * Optics Letters 33(2), 2008).
 */
export async function phaseCrossCorrelation(
  reference: NDArray,
  moving: NDArray,
  options: PhaseCrossCorrelationOptions = {},
): Promise<Registration> {
  using work = new Workspace(OPERATION);
  const first = work.view("reference", reference, { ranks: [1, 3], complex: true });
  const { shape, size } = first;
  if (size === 0) {
    const received = `of shape ${describeShape(shape)}`;
    throw new ArgumentError(OPERATION, { argument: "reference", expected: "an image that is not empty", received });
  }
  const images = [first, work.view("moving", moving, { shape, complex: true })];
  requireOptions(OPERATION, options, ["upsampleFactor", "normalization"]);
  const factor = requireNumber(OPERATION, "upsampleFactor", options.upsampleFactor ?? 1, wholeFrom(1, 10_000));
  const { normalization = "phase" } = options;
  const isNormalized = requireChoice(OPERATION, "normalization", normalization, ["phase", null]) !== null;

  const dtype = spectrumType(reference.dtype, moving.dtype);
  const energies = images.map((image) => energyOf(work, image, dtype));
  const isReal = !images.some((image) => isComplex(image.dtype));
  const forward = { isInverse: false, isReal, axes: [...shape.keys()], lengths: shape, scale: 1, dtype };
  const product = crossSpectrum(work, images, forward, isNormalized) as NDArray<ComplexType>;
  const inverse = { ...forward, isInverse: true, scale: 1 / size };
  const correlation = runTransform(work, factor === 1 ? product : viewOf(work, product), inverse);

  const energy = (await requireFinite("reference", energies[0])) * (await requireFinite("moving", energies[1]));
  const whole = await peakOf(correlation);
  let shift = whole.place.map((index, axis) => (index > shape[axis] >> 1 ? index - shape[axis] : index));
  let { height } = whole;
  if (factor > 1) {
    correlation.dispose();
    const count = Math.ceil(1.5 * factor);
    const grid = shift.map((centre, axis) =>
      shape[axis] === 1
        ? [0]
        : Array.from({ length: count }, (_, step) => (centre * factor + step - (count >> 1)) / factor),
    );
    const fine = await peakOf(inverseAt(work, isReal ? wholeSpectrum(work, product, shape) : product, grid));
    shift = fine.place.map((step, axis) => grid[axis][step]);
    height = { re: fine.height.re / size, im: fine.height.im / size };
  }
  const error = Math.sqrt(Math.abs(1 - (height.re ** 2 + height.im ** 2) / energy));
  return { shift, error, phaseDiff: Math.atan2(height.im, height.re) };
}
