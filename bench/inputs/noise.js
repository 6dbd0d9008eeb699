// Seeded noise, made on the device.
import { kernel } from "voxkiln";
import { gaussian } from "voxkiln/image";

export const BLUR_SIGMA = 3;

/** In [0, 1), from MurmurHash3's finaliser. Each `stream` is independent of the others. */
export function randomFraction(k, index, stream) {
  const seeded = k.uint32(index) + k.uint32(stream + 1) * k.uint32(0x9e3779b9);
  const once = (seeded ^ (seeded >>> 16)) * k.uint32(0x85ebca6b);
  const twice = (once ^ (once >>> 13)) * k.uint32(0xc2b2ae35);
  return k.float32((twice ^ (twice >>> 16)) >>> 8) / 16777216;
}

const fillUniformly = kernel(
  function fillUniformly(k, noise) {
    noise[k.index[0]] = k.randomFraction(k.index[0], 0);
  },
  { helpers: { randomFraction } },
);

export function uniformNoise(scope, shape) {
  const noise = scope.zeros(shape);
  fillUniformly.launch([noise.size], noise);
  return noise;
}

export function blurredNoise(scope, shape, mode = "nearest") {
  const noise = uniformNoise(scope, shape);
  const blurred = gaussian(noise, { sigma: BLUR_SIGMA, mode });
  noise.dispose();
  return blurred;
}
