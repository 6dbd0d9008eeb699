/** What lies above the cut: as a mask, or as the watershed's levels, which are the blurred image upside down. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { orderKey } from "../../array/ordering.js";
import type { Float, In, Out } from "../../compiler/language.js";
import { asVolume, type Placement } from "../../image/volume.js";
import { ceilingOf } from "../../image/watershed/terrain.js";
import { padTo3D } from "../../shape.js";
import { noiseGains } from "./noise-floor.js";
import type { SpotsRecipe } from "./recipe.js";
import { blurWeights, type Smoothing } from "./smooth.js";
import { type Cut, NOISE_DEVIATIONS } from "./threshold.js";

type Gains = In<"float32">;

const cutForeground = libraryKernel(
  function cutForeground(
    k,
    smooth: In<"float32", 3>,
    [threshold, background, margin]: readonly Float[],
    alongZ: Gains,
    alongY: Gains,
    alongX: Gains,
    marks: Out<"int32" | "bool", 3>,
  ) {
    const [z, y, x] = k.index;
    const value = smooth.get(z, y, x);
    const floor = background + margin * alongZ[z] * alongY[y] * alongX[x];
    const isAbove = value > threshold && value > floor;
    if (marks.dtype === "bool") marks.set(z, y, x, k.int32(isAbove));
    else marks.set(z, y, x, isAbove ? ~k.orderKey(value, "float32") : k.ceilingOf(marks as In<"int32">));
  },
  { helpers: { orderKey, ceilingOf } },
);

const flagForeground = libraryKernel(
  function flagForeground(k, levels: In<"int32">, places: In<"int32">, flags: Out<"bool">) {
    flags[k.index[0]] = k.int32(levels[places[k.index[0]]] !== k.ceilingOf(levels));
  },
  { helpers: { ceilingOf } },
);

export type Cutting = Cut & Smoothing & Pick<SpotsRecipe, "split">;

function markForeground<D extends "int32" | "bool">(
  smooth: NDArray<"float32">,
  cutting: Cutting,
  marks: NDArray<D>,
  { start, whole }: Placement = { start: [], whole: smooth.shape },
): NDArray<D> {
  using scratch = smooth.device.scope();
  using volume = asVolume(smooth);
  using marksAsVolume = asVolume(marks);
  const [alongZ, alongY, alongX] = padTo3D(blurWeights(cutting, smooth.ndim), Float64Array.of(1)).map((weights, axis) =>
    scratch.array(noiseGains(weights, padTo3D(whole, 1)[axis]).subarray(padTo3D(start, 0)[axis])),
  );
  const { threshold, noiseFloor: floor, split } = cutting;
  const cuts = [threshold, floor?.background ?? threshold, NOISE_DEVIATIONS[split] * (floor?.noise ?? 0)];
  cutForeground.launch(volume.shape, volume, cuts, alongZ, alongY, alongX, marksAsVolume);
  return marks;
}

/** A volume, also for a 2D image. */
export function foregroundLevels(
  smooth: NDArray<"float32">,
  cutting: Cutting,
  placement?: Placement,
): NDArray<"int32"> {
  return markForeground(smooth, cutting, smooth.device.allocate("spots", padTo3D(smooth.shape, 1), "int32"), placement);
}

export function foregroundMask(smooth: NDArray<"float32">, cutting: Cutting, placement?: Placement): NDArray<"bool"> {
  return markForeground(smooth, cutting, smooth.device.allocate("spots", smooth.shape, "bool"), placement);
}

export function flagsInForeground(levels: NDArray<"int32">, places: NDArray<"int32">): NDArray<"bool"> {
  const flags = places.device.allocate("spots", places.shape, "bool");
  flagForeground.launch(places.shape, levels, places, flags);
  return flags;
}
