/**
 * The watershed without a priority queue. Its result is that of a serial flood ordered by level and then by age, but
 * each stage has one fixed point, so no schedule can change it: levels, steps across plateaus, links, labels.
 */
import { placesOfNonzero } from "../../array/compact.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { clear } from "../../array/words.js";
import type { In, Out, Thread } from "../../compiler/language.js";
import type { Offsets } from "../connectivity.js";
import { pathFollower } from "./follow.js";
import { fillLakes } from "./lakes.js";
import { crossPlateaus, reviewPlateaus } from "./plateaus.js";
import { type Flood, precedes, UNREACHED } from "./precedence.js";
import { type Levels, type LevelType, type LINKS, TERRAIN } from "./terrain.js";

const options = { constants: { ...TERRAIN.constants, UNREACHED }, helpers: { ...TERRAIN.helpers, precedes } };

/** Nearly every voxel has one lowest neighbour below it, and is done. The others are flagged. */
const linkToLowest = libraryKernel(function linkToLowest(
  k,
  levels: Levels,
  steps: Out<"int32">,
  links: Out<"int32">,
  undecided: Out<"bool">,
) {
  const i = k.ravelIndex(k.index, levels.shape);
  const level = levels[i];
  if (level === k.ceilingOf(levels)) return;
  let lowest = level;
  let link = i;
  let isTied = true;
  for (const neighbour of k.neighboursAt(i, k.index, levels.shape)) {
    const height = levels[neighbour];
    if (height <= lowest) isTied = height === lowest;
    if (height < lowest) [lowest, link] = [height, neighbour];
  }
  links[i] = link;
  if (isTied) {
    undecided[i] = 1;
    if (link === i) steps[i] = k.UNREACHED;
  }
}, options);

const plantSeeds = libraryKernel(function plantSeeds(
  k,
  seeds: In<"int32">,
  steps: Out<"int32">,
  links: Out<"int32">,
  undecided: Out<"bool">,
) {
  const [seed] = k.index;
  const voxel = seeds[seed];
  if (links[voxel] === k.NOWHERE) return;
  links[voxel] = k.FIRST_END - seed;
  steps[voxel] = 0;
  undecided[voxel] = 0;
}, options);

/** Links a voxel that has several lowest neighbours to the one that comes first, as far as the links tell by now. */
const reviewTies = libraryKernel(function reviewTies(
  k,
  levels: Levels,
  steps: In<"int32">,
  links: Out<"int32">,
  voxels: In<"int32">,
  changed: Out<"int32">,
) {
  const voxel = voxels[k.index[0]];
  if (steps[voxel] !== 0) return;
  const current = links[voxel];
  let best = current;
  k.forEachNeighbour(voxel, levels, (neighbour) => {
    if (levels[neighbour] === levels[current] && k.precedes(levels, steps, links, neighbour, best)) best = neighbour;
  });
  if (best === current) return;
  links[voxel] = best;
  changed[0] = 1;
}, options);

const labelByEnd = pathFollower(function labelOfEnd(
  k: Thread & typeof LINKS,
  voxel: number,
  end: number,
  seedLabels: In<"int32">,
  labels: Out<"int32">,
) {
  labels[voxel] = end <= k.FIRST_END ? seedLabels[k.FIRST_END - end] : 0;
});

export interface Seeds {
  /** Flat indices, each once, in any order. Seeds on voxels that are left out count for nothing. */
  readonly places: NDArray<"int32">;
  readonly labels: NDArray<"int32">;
}

/** Labels a volume from its seeds. It uses up `levels`: they are changed, and disposed of as early as can be. */
export async function flood(levels: NDArray<LevelType>, seeds: Seeds, offsets: Offsets): Promise<NDArray<"int32">> {
  const { device, shape } = levels;
  using links = device.allocate("watershed", [levels.size], "int32");
  await fillLakes(levels, links, seeds.places, offsets);
  // With one seed there is nothing to share out, and the links already lead to it.
  if (seeds.places.size > 1) await linkToSeeds(levels, links, seeds.places, offsets);
  levels.dispose();
  const labels = device.allocate("watershed", shape, "int32");
  await labelByEnd(links, seeds.labels, labels);
  return labels;
}

async function linkToSeeds(
  levels: NDArray<LevelType>,
  links: NDArray<"int32">,
  seeds: NDArray<"int32">,
  offsets: Offsets,
): Promise<void> {
  const { device, size } = levels;
  using steps = device.zeros([size], { dtype: "int32" });
  using flags = device.zeros([size], { dtype: "bool" });
  linkToLowest.with({ offsets }).launch(levels.shape, levels, steps, links, flags);
  plantSeeds.launch(seeds.shape, seeds, steps, links, flags);
  using undecided = await placesOfNonzero(flags);
  if (undecided.size === 0) return;

  const state: Flood = { levels, steps, links, offsets };
  using contested = await crossPlateaus(state, undecided, flags);
  using changed = device.allocate("watershed", [1], "int32");
  // A choice depends only on lower ones, so each round settles the lowest that was wrong, and nearly always far more.
  do {
    reviewTies.with({ offsets }).launch(undecided.shape, levels, steps, links, undecided, clear(changed));
    if (contested.size > 0) await reviewPlateaus(state, contested, changed);
  } while (await changed.item());
}
