/**
 * How strongly bright blobs of each size stand out. The measure is the mean cube of a difference of Gaussians: noise and
 * edges swing equally both ways and cancel, and a ramp gives nothing, but a blob has a high centre in a shallow moat.
 */
import { libraryKernel } from "../../../array/kernel.js";
import type { NDArray } from "../../../array/ndarray.js";
import type { In, Out } from "../../../compiler/language.js";
import { gaussian } from "../../../image/gaussian/gaussian.js";
import { ceilDivide } from "../../../shape.js";

/** Each sigma is this times the last, so that blurring by a sigma once more gives the next. */
export const STEP = Math.SQRT2;
/** An axis that is blurred by more voxels than this loses nothing by being halved. */
const MOST_SIGMA = 2.5;
/** Voxels per thread. */
const RUN = 256;

/** The mean cubes of the band from `sigma` to the next, where it is positive and where it is negative. */
export interface Band {
  readonly sigma: number;
  readonly bright: number;
  readonly dark: number;
}

const sumCubes = libraryKernel(
  function sumCubes(k, narrow: In<"float32">, wide: In<"float32">, sums: Out<"float32", 2>) {
    const [run] = k.index;
    let [bright, dark] = [k.float32(0), k.float32(0)];
    for (let i = run * k.RUN; i < Math.min((run + 1) * k.RUN, narrow.length); i++) {
      const difference = narrow[i] - wide[i];
      const cube = difference * difference * difference;
      bright += Math.max(cube, 0);
      dark -= Math.min(cube, 0);
    }
    sums.set(run, 0, bright);
    sums.set(run, 1, dark);
  },
  { constants: { RUN } },
);

async function measureBand(sigma: number, narrow: NDArray<"float32">, wide: NDArray<"float32">): Promise<Band> {
  using sums = narrow.device.allocate("spots", [ceilDivide(narrow.size, RUN), 2], "float32");
  sumCubes.launch([sums.shape[0]], narrow, wide, sums);
  const totals = [0, 0];
  for (const [place, sum] of (await sums.read()).entries()) totals[place % 2] += sum;
  return { sigma, bright: totals[0] / narrow.size, dark: totals[1] / narrow.size };
}

/** Every nth voxel along each axis. */
export function thinned(volume: NDArray<"float32">, steps: readonly number[]): NDArray<"float32"> {
  using view = volume.slice(...steps.map((step) => `::${step}`));
  return view.copy();
}

/** The bands from `first` up to `last` of a finite volume. Each axis is blurred by sigma times its `stretch`. */
export async function measureBands(
  volume: NDArray<"float32">,
  stretch: readonly number[],
  [first, last]: readonly number[],
): Promise<Band[]> {
  const bands: Band[] = [];
  let sigmas = stretch.map((factor) => factor * first);
  let narrow = gaussian(volume, { sigma: sigmas });
  for (let sigma = first; sigma <= last; sigma *= STEP) {
    using earlier = narrow;
    using wide = gaussian(earlier, { sigma: sigmas });
    bands.push(await measureBand(sigma, earlier, wide));
    const steps = sigmas.map((own) => (own * STEP > MOST_SIGMA ? 2 : 1));
    sigmas = sigmas.map((own, axis) => (own * STEP) / steps[axis]);
    narrow = thinned(wide, steps);
  }
  narrow.dispose();
  return bands;
}

/** A peak at a smaller size wins if it has this share of the highest, and the scores fall to this share of it after it. */
const RIVAL = 0.6;
/** Noise alone stays well below this lopsidedness. */
const LEAST_SKEW = 0.1;

export interface Scale {
  readonly sigma: number;
  /** Whether this is surely more than noise. */
  readonly isClear: boolean;
}

/** Undefined if the volume is too small to tell, or all one value. */
export function bestScale(bands: readonly Band[]): Scale | undefined {
  // Without the division, a few large blobs would outweigh many small ones.
  const skews = bands.map(({ sigma, bright, dark }) => (bright - dark) / sigma);
  // In a crowd the dark gaps stand out more than the objects do, and are left out.
  const isCrowded = -Math.min(...skews) > Math.max(...skews);
  const scores = isCrowded ? bands.map(({ sigma, bright }) => bright / Math.sqrt(sigma)) : skews;
  const highest = Math.max(...scores);
  if (!(highest > 0)) return undefined;
  const top = scores.indexOf(highest);
  const standsAlone = (score: number, place: number): boolean =>
    score >= RIVAL * highest &&
    score >= (scores[place + 1] ?? 0) &&
    Math.min(...scores.slice(place, top)) < RIVAL * score;
  const rival = scores.findIndex(standsAlone);
  const place = rival < 0 ? top : rival;

  // The top of a parabola through three scores.
  const [before, own, after] = [-1, 0, 1].map((step) => scores[place + step]);
  const offset = (before - after) / (2 * (before - 2 * own + after)) || 0;
  const { sigma, bright, dark } = bands[place];
  const isLopsided = bands.some((band) => band.dark - band.bright > LEAST_SKEW * (band.dark + band.bright));
  const isClear = isCrowded ? isLopsided : bright - dark > LEAST_SKEW * (bright + dark);
  return { sigma: sigma * STEP ** offset, isClear };
}
