import { keepFlagged } from "../../array/compact.js";
import { countUp } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { findRoot, unite } from "../union-find.js";
import { NEARBY_HELPERS, TOUCHING } from "./nearby.js";

const joinPlateaus = libraryKernel(
  function joinPlateaus(
    k,
    image: In,
    labels: In<DType, 3>,
    places: In<"int32">,
    reach: In<"int32", 2>,
    parents: Out<"int32">,
  ) {
    const [candidate] = k.index;
    k.someNearby(labels, places, reach, candidate, (other) => {
      // Later candidates make their own joins.
      if (other > candidate) return true;
      if (image[places[other]] === image[places[candidate]]) k.unite(parents, other, candidate);
      return false;
    });
  },
  { constants: { hasLabels: false }, helpers: { ...NEARBY_HELPERS, findRoot, unite } },
);

const flagRoots = libraryKernel(function flagRoots(k, parents: In<"int32">, flags: Out<"bool">) {
  const [candidate] = k.index;
  flags[candidate] = k.int32(parents[candidate] === candidate);
});

/** Of each set of touching candidates with one value, the first. `places` is in C order, and so is the result. */
export async function firstOfEachPlateau(
  volume: NDArray,
  labels: NDArray | undefined,
  places: NDArray<"int32">,
): Promise<NDArray<"int32">> {
  const { device } = volume;
  using reach = device.array(TOUCHING, { dtype: "int32" });
  using parents = countUp(device, 0, places.size);
  using flags = device.allocate("peakLocalMax", places.shape, "bool");
  joinPlateaus
    .with({ hasLabels: labels !== undefined })
    .launch(places.shape, volume, labels ?? volume, places, reach, parents);
  flagRoots.launch(places.shape, parents, flags);
  return await keepFlagged(places, flags);
}
