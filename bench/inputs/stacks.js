// uint16 stacks for the whole job.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { kernel } from "voxkiln";
import { readImage } from "voxkiln/io";
import { BLUR_SIGMA, blurredNoise, randomFraction } from "./noise.js";

const SAMPLES =
  process.env.VOXKILN_SAMPLE_DATA ?? fileURLToPath(new URL("../../../shared/data/volumes", import.meta.url));
export const EMBRYO_PATH = join(SAMPLES, "embryo-16-nuclei.tif");
export const WHY_NO_EMBRYO = existsSync(EMBRYO_PATH)
  ? undefined
  : `${EMBRYO_PATH} is absent (VOXKILN_SAMPLE_DATA names its folder)`;

const CAMERA = {
  TEXTURE_DEVIATION: Math.sqrt(1 / 12) / (2 * Math.sqrt(Math.PI) * BLUR_SIGMA) ** 1.5,
  /** The texture is dark below this many deviations. It puts Otsu's level where a quarter of the voxels are above. */
  DARK_BELOW: 0,
  BACKGROUND: 400,
  BRIGHTNESS: 600,
  GAIN: 3,
};

const photograph = kernel(
  function photograph(k, texture, stack) {
    const [i] = k.index;
    const deviations = (texture[i] - 0.5) / k.TEXTURE_DEVIATION;
    const light = k.BACKGROUND + k.BRIGHTNESS * Math.max(deviations - k.DARK_BELOW, 0);
    const nearlyNormal = 2 * (k.randomFraction(i, 1) + k.randomFraction(i, 2) + k.randomFraction(i, 3)) - 3;
    stack[i] = light + k.GAIN * Math.sqrt(light) * nearlyNormal;
  },
  { constants: CAMERA, helpers: { randomFraction } },
);

/** Touching blobs with shot noise: a quarter of the voxels, and one object in about 4,000 voxels. */
export function crowdedStack(scope, shape) {
  const stack = scope.zeros(shape, { dtype: "uint16" });
  photograph.launch([stack.size], blurredNoise(scope, shape, "wrap"), stack);
  return stack;
}

const repeatTile = kernel(function repeatTile(k, tile, stack) {
  const [z, y, x] = k.index;
  stack.set(z, y, x, tile.get(z % tile.shape[0], y % tile.shape[1], x % tile.shape[2]));
});

export async function tiledEmbryo(scope, shape) {
  const stack = scope.zeros(shape, { dtype: "uint16" });
  repeatTile.launch(shape, scope.array(await readImage(EMBRYO_PATH)), stack);
  return stack;
}
