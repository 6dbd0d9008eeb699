/** The typical diameter of an image's bright objects along each axis, in voxels. */
import { subtract } from "../../../array/elementwise/arithmetic.js";
import { extrema } from "../../../array/extrema.js";
import type { NDArray } from "../../../array/ndarray.js";
import { gaussian } from "../../../image/gaussian/gaussian.js";
import { asVolume } from "../../../image/volume.js";
import type { Box } from "../../../io/boxes.js";
import { padTo3D, type Shape } from "../../../shape.js";
import { despike } from "../despike.js";
import { bestScale, type Scale } from "./best-scale.js";
import { withoutPadding } from "./padding.js";
import { type Band, measureBands, STEP, thinned } from "./scales.js";
import { windowsOf } from "./windows.js";

/** Diameters over the best sigmas, as found on generated balls and Gaussian spots, whose diameter is 3.5 of their sigmas. */
const DIAMETER_PER_SIGMA = { across: 4.3, deep: 3.45 };
const FIRST_SIGMA = { across: Math.SQRT1_2, deep: 0.5 };
/** For an image in which nothing stands out. */
const USUAL_DIAMETER = 7;
const LEAST_WINDOWS = 3;
const LEAST_SLICES = 5;

/** Gives a part of the image, which the caller disposes of. */
export type WindowReader = (box: Box) => NDArray | Promise<NDArray>;

interface Sample {
  /** From 0 to 1, so that cubes neither overflow nor vanish. */
  readonly volume: NDArray<"float32">;
  /** In the image's own units. */
  readonly bands: readonly Band[];
}

async function takeSample(window: NDArray, stretch: readonly number[]): Promise<Sample | undefined> {
  using floats = window.astype("float32");
  using padded = asVolume(floats);
  using image = await withoutPadding(padded);
  const range = await extrema(image, { finiteOnly: true });
  const span = range ? range.greatest - range.least : 0;
  if (!range || span === 0) return undefined;
  const volume = image.device.allocate("spots", image.shape, "float32");
  // One hot pixel would outweigh all objects.
  despike(image, volume, { least: range.least, gain: 1 / span, missing: 0 });
  using averaged = gaussian(volume, { sigma: [1, 0, 0] });
  const bands = await measureBands(averaged, stretch, [FIRST_SIGMA.across, Math.max(...image.shape.slice(1)) / 6]);
  const inUnits = ({ sigma, bright, dark }: Band): Band => ({
    sigma,
    bright: bright * span ** 3,
    dark: dark * span ** 3,
  });
  return { volume, bands: bands.map(inUnits) };
}

/** Looks along z at what has the given size within a slice. */
async function scaleInDepth(volume: NDArray<"float32">, sigmas: readonly number[]): Promise<Scale | undefined> {
  if (volume.shape[0] < LEAST_SLICES) return undefined;
  using narrow = gaussian(volume, { sigma: sigmas });
  using wide = gaussian(narrow, { sigma: sigmas });
  using band = thinned(
    subtract(narrow, wide, { out: wide }),
    sigmas.map((sigma) => Math.max(Math.floor(sigma / STEP), 1)),
  );
  const last = Math.min(volume.shape[0] / 3, 8 * sigmas[2]);
  return bestScale(await measureBands(band, [1, 0, 0], [FIRST_SIGMA.deep, last]));
}

/** A window that has lost its padding has fewer bands. */
function pooled(a: readonly Band[], b: readonly Band[]): Band[] {
  if (a.length < b.length) return pooled(b, a);
  return a.map(({ sigma, bright, dark }, place) => ({
    sigma,
    bright: bright + (b[place]?.bright ?? 0),
    dark: dark + (b[place]?.dark ?? 0),
  }));
}

const strengthOf = ({ bands }: Sample): number => Math.max(...bands.map(({ sigma, bright }) => bright / sigma));

/**
 * The depth is measured rather than taken from `spacing`, since optics stretch objects along z and many files have no
 * calibration. A large image is judged by a few windows, which depend on its shape alone.
 */
export async function estimateDiameters(
  shape: Shape,
  spacing: readonly number[],
  readWindow: WindowReader,
): Promise<number[]> {
  const perVoxelOfX = padTo3D(spacing, 1).map((length) => (spacing.at(-1) as number) / length);
  const stretch = perVoxelOfX.with(0, 0);
  let [bands, strongest]: [readonly Band[], Sample | undefined] = [[], undefined];
  for (const [turn, box] of windowsOf(shape).entries()) {
    // Shot noise is lopsided too, but has its peak at the very first sigma.
    const sofar = bestScale(bands);
    if (turn >= LEAST_WINDOWS && sofar?.isClear && sofar.sigma > FIRST_SIGMA.across) break;
    using window = await readWindow(box);
    const sample = await takeSample(window, stretch);
    if (!sample) continue;
    bands = pooled(bands, sample.bands);
    const isStronger = !strongest || strengthOf(sample) > strengthOf(strongest);
    (isStronger ? strongest : sample)?.volume.dispose();
    if (isStronger) strongest = sample;
  }

  using volume = strongest?.volume;
  const across = bestScale(bands);
  const sigmas = stretch.map((factor) => factor * (across?.sigma ?? 0));
  const deep = volume && across && (await scaleInDepth(volume, sigmas));
  const width = across?.isClear ? DIAMETER_PER_SIGMA.across * across.sigma : USUAL_DIAMETER;
  const diameters = perVoxelOfX.map((factor, axis) =>
    axis === 0 && deep?.isClear ? DIAMETER_PER_SIGMA.deep * deep.sigma : factor * width,
  );
  return diameters.slice(-shape.length);
}
