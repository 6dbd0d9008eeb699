import { requireChoice, requireNumber, requireOptions, wholeFrom } from "../array/arguments.js";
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

/** The options of `phaseCrossCorrelation`. */
export interface PhaseCrossCorrelationOptions {
  /** The shift is found to within one over this of a pixel. Default 1. */
  upsampleFactor?: number;
  /** With "phase", the default, all frequencies weigh the same. With null it is a plain correlation, which suits noise. */
  normalization?: "phase" | null;
}

/** What `phaseCrossCorrelation` gives. */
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

/** What a value adds to the squared magnitude of the mean. */
const riseOverMean = libraryMap<{ dtype: string }>(
  "riseOverMean",
  (k: Thread & { dtype: ComplexType }, value: number, unit: number, meanRe: number, meanIm: number): number => {
    const cast = k.cast(k.dtype, value);
    const [re, im] = [unit * cast.re, unit * cast.im];
    return re * (re + 2 * meanRe) + im * (im + 2 * meanIm);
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

/** Of `unit * correlation + mean`. The mean is kept apart, since a bright background would swamp the rest. */
async function peakOf(
  work: Workspace,
  correlation: NDArray,
  unit: number,
  mean: Complex,
): Promise<{ place: number[]; height: Complex }> {
  using rises = work.empty(correlation.shape, partType(correlation.dtype));
  riseOverMean({ dtype: spectrumType(correlation.dtype) }).run(viewOf(work, rises), [
    viewOf(work, correlation),
    unit,
    mean.re,
    mean.im,
  ]);
  const place = coordinatesOf(await argmax(rises).item(), correlation.shape);
  const found = (await correlation.get(...place)) as number | Complex;
  const { re, im } = typeof found === "number" ? { re: found, im: 0 } : found;
  return { place, height: { re: unit * re + mean.re, im: unit * im + mean.im } };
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
 * Optics Letters 33(2), 2008). Both have one shape, of 1 to 3 axes, and are taken to wrap around. NaN or infinity is an
 * `ArgumentError`.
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
  const origin = product.slice(...shape.map(() => 0));
  const zeroFrequency = origin.copy();
  origin.assign(0);
  const inverse = { ...forward, isInverse: true, scale: 1 / size };
  const correlation = runTransform(work, factor === 1 ? product : viewOf(work, product), inverse);

  const energy = (await requireFinite("reference", energies[0])) * (await requireFinite("moving", energies[1]));
  // In this unit no correlation is above 1, and so no square overflows.
  const unit = isNormalized || energy === 0 ? 1 : 1 / Math.sqrt(energy);
  const total = await zeroFrequency.item();
  const mean = { re: (total.re * unit) / size, im: (total.im * unit) / size };
  const whole = await peakOf(work, correlation, unit, mean);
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
    const fine = await peakOf(
      work,
      inverseAt(work, isReal ? wholeSpectrum(work, product, shape) : product, grid),
      unit / size,
      mean,
    );
    shift = fine.place.map((step, axis) => grid[axis][step]);
    height = fine.height;
  }
  const error = Math.sqrt(Math.abs(1 - (height.re ** 2 + height.im ** 2) / (energy * unit ** 2)));
  return { shift, error, phaseDiff: Math.atan2(height.im, height.re) };
}
