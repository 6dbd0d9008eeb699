/**
 * scikit-image walks the candidates from the strongest down, and drops those too near to one that it kept. The same
 * set comes out of rounds in which a candidate is kept once every stronger one in its reach has been dropped.
 */
import { keepFlagged } from "../../array/compact.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { clear } from "../../array/words.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { NEARBY_HELPERS, type Reach } from "./nearby.js";

const constants = { OPEN: 0, KEPT: 1, DROPPED: 2, hasLabels: false };
const MOST_ROUNDS_PER_READ = 64;

/** A state changes only once, from open, so a thread that reads a stale one merely waits for the next round. */
const thinOnce = libraryKernel(
  function thinOnce(
    k,
    image: In,
    labels: In<DType, 3>,
    places: In<"int32">,
    reach: In<"int32", 2>,
    run: Int,
    states: Out<"int32">,
    unfinished: Out<"int32">,
  ) {
    const begin = k.index[0] * run;
    for (let candidate = begin; candidate < begin + Math.min(run, places.length - begin); candidate++) {
      if (states[candidate] !== k.OPEN) continue;
      const value = image[places[candidate]];
      const isStronger = (other: number): boolean =>
        image[places[other]] > value || (image[places[other]] === value && other < candidate);
      if (k.someNearby(labels, places, reach, candidate, (other) => states[other] !== k.DROPPED && isStronger(other))) {
        unfinished[0] = 1;
        continue;
      }
      states[candidate] = k.KEPT;
      k.someNearby(labels, places, reach, candidate, (other) => {
        if (!isStronger(other)) states[other] = k.DROPPED;
        return false;
      });
    }
  },
  { constants, helpers: NEARBY_HELPERS },
);

const flagKept = libraryKernel(
  function flagKept(k, states: In<"int32">, flags: Out<"bool">) {
    flags[k.index[0]] = k.int32(states[k.index[0]] === k.KEPT);
  },
  { constants },
);

/** `places` is in C order, and so is the result. */
export async function thin(
  volume: NDArray,
  labels: NDArray | undefined,
  places: NDArray<"int32">,
  reach: Reach,
): Promise<NDArray<"int32">> {
  const { device } = volume;
  using table = device.array(reach, { dtype: "int32" });
  using states = device.zeros(places.shape, { dtype: "int32" });
  using unfinished = device.zeros([1], { dtype: "int32" });
  const round = (run: number): void => {
    clear(unfinished);
    thinOnce
      .with({ hasLabels: labels !== undefined })
      .launch([ceilDivide(places.size, run)], volume, labels ?? volume, places, table, run, states, unfinished);
  };

  round(1);
  // What stays open is mostly plateaus, whose candidates wait in a chain. A CPU thread undoes one in a single walk.
  const run = device.capabilities.wideGroups ? 1 : places.size;
  for (let rounds = 1; await unfinished.item(); rounds = Math.min(2 * rounds, MOST_ROUNDS_PER_READ)) {
    for (let done = 0; done < rounds; done++) round(run);
  }
  using flags = device.allocate("peakLocalMax", places.shape, "bool");
  flagKept.launch(places.shape, states, flags);
  return await keepFlagged(places, flags);
}
