/** The blurred image upside down as the watershed's levels, with all that is not above the threshold left out. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { orderKey } from "../../array/ordering.js";
import type { Float, In, Out } from "../../compiler/language.js";
import { ceilingOf } from "../../image/watershed/terrain.js";
import { padTo3D } from "../../shape.js";
import { NOISE_DEVIATIONS, type NoiseFloor, noiseGains } from "./noise-floor.js";

type Gains = In<"float32">;

const invertForeground = libraryKernel(
  function invertForeground(
    k,
    smooth: In<"float32", 3>,
    [threshold, background, margin]: readonly Float[],
    alongZ: Gains,
    alongY: Gains,
    alongX: Gains,
    levels: Out<"int32", 3>,
  ) {
    const [z, y, x] = k.index;
    const value = smooth.get(z, y, x);
    const floor = background + margin * alongZ[z] * alongY[y] * alongX[x];
    levels.set(z, y, x, value > threshold && value > floor ? ~k.orderKey(value, "float32") : k.ceilingOf(levels));
  },
  { helpers: { orderKey, ceilingOf } },
);

const flagForeground = libraryKernel(
  function flagForeground(k, levels: In<"int32">, places: In<"int32">, flags: Out<"bool">) {
    flags[k.index[0]] = k.int32(levels[places[k.index[0]]] !== k.ceilingOf(levels));
  },
  { helpers: { ceilingOf } },
);

/** `smooth` is a volume, and `weights` are those of its blur. */
export function foregroundLevels(
  smooth: NDArray<"float32">,
  weights: readonly Float64Array[],
  threshold: number,
  floor: NoiseFloor | undefined,
): NDArray<"int32"> {
  using scratch = smooth.device.scope();
  const [alongZ, alongY, alongX] = padTo3D(weights, Float64Array.of(1)).map((axis, place) =>
    scratch.array(noiseGains(axis, smooth.shape[place])),
  );
  const cuts = floor ? [threshold, floor.background, NOISE_DEVIATIONS * floor.noise] : [threshold, threshold, 0];
  const levels = smooth.device.allocate("spots", smooth.shape, "int32");
  invertForeground.launch(smooth.shape, smooth, cuts, alongZ, alongY, alongX, levels);
  return levels;
}

export function flagsInForeground(levels: NDArray<"int32">, places: NDArray<"int32">): NDArray<"bool"> {
  const flags = places.device.allocate("spots", places.shape, "bool");
  flagForeground.launch(places.shape, levels, places, flags);
  return flags;
}
