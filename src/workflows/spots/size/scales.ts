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
  const { size } = narrow;
  const pairs = await sums.read();
  let [bright, dark] = [0, 0];
  for (let place = 0; place < pairs.length; place += 2) {
    bright += pairs[place];
    dark += pairs[place + 1];
  }
  return { sigma, bright: bright / size, dark: dark / size };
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
