import type { Device } from "../../array/device.js";
import { libraryKernel } from "../../array/kernel.js";
import type { Float, In, Out } from "../../compiler/language.js";
import { gaussian } from "../../image/gaussian/gaussian.js";
import type { Shape } from "../../shape.js";

const SEED = 2024;
const BLOB_SIGMA = 3;
const CAMERA = { BACKGROUND: 400, BRIGHTNESS: 600, GAIN: 3 };

const photograph = libraryKernel(
  function photograph(k, texture: In<"float32">, deviation: Float, noise: In<"float32">, stack: Out<"uint16">) {
    const [i] = k.index;
    const light = k.BACKGROUND + k.BRIGHTNESS * Math.max(texture[i] / deviation, 0);
    stack[i] = light + k.GAIN * Math.sqrt(light) * noise[i];
  },
  { constants: CAMERA },
);

/** Touching blobs with shot noise, which fill about a quarter of the voxels. It is the same in every run. */
export async function crowdedStack(device: Device, shape: Shape): Promise<Uint16Array> {
  using scope = device.scope();
  const random = scope.random(SEED);
  const unitNoise = () => random.uniform(shape, { low: -Math.sqrt(3), high: Math.sqrt(3) });
  const texture = gaussian(unitNoise(), { sigma: BLOB_SIGMA, mode: "wrap" });
  // Along each axis, the blur averages this many voxels.
  const averaged = shape.map((length) => Math.min(length, 2 * Math.sqrt(Math.PI) * BLOB_SIGMA));
  const deviation = averaged.reduce((product, count) => product / Math.sqrt(count), 1);
  const stack = scope.empty(shape, { dtype: "uint16" });
  photograph.launch([stack.size], texture, deviation, unitNoise(), stack);
  return await stack.read();
}
