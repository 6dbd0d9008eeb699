/**
 * Grows all regions at once, step by step. A queue lists the free voxels that a region has offered to take in, and each
 * of those chooses among the neighbours that joined in earlier steps, so the order within a step does not matter. A wide
 * front takes a launch per step; narrow ones run back to back in a single group.
 */
import { deviceGroup, libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { shareOut } from "../../array/shares.js";
import type { Workspace } from "../../array/workspace.js";
import type { Bound, In, Int, Out, Thread } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ravelIndex, unravel } from "../volume.js";
import { SEED_COLUMNS, type Seeds } from "./seeds.js";

/** The cursor: the step that is next, the length of its queue, and that of the queue after it. */
const CURSOR = { STEP: 0, LENGTH: 1, TAIL: 2 };
const LIMITS = { NARROW: 512, STEPS_PER_LAUNCH: 2048 };
const MOST_LAUNCHES_PER_READ = 32;

/** A voxel's state only rises. It is the last step that it was queued for, or BARRED, or JOINED less its step of joining. */
const STATES = { BARRED: 2 ** 30, JOINED: 2 ** 31 - 1 };
const NO_SEED = 2 ** 31 - 1;

/** Squared lengths, in a unit that makes them whole numbers, which every device compares alike. */
export interface Metric {
  /** Of a step along z, y and x. */
  readonly weights: readonly bigint[];
  /** Of the greatest distance. */
  readonly limit: bigint;
  /** Of the distance by which the regions' radius grows per step, up to `lastStep`. */
  readonly pace: bigint;
  readonly lastStep: number;
}

/** `origins` has the seed voxel of each voxel that joined. The queues of odd and even steps have a row each. */
type Growth = [
  image: In<DType, 3>,
  seeds: In<"int32", 2>,
  ranges: In<DType, 2>,
  states: Out<"int32">,
  origins: Out<"int32">,
  queues: Out<"int32", 2>,
  lastStep: Int,
  limit: number,
  pace: number,
  ...weights: number[],
];

const constants = { ...CURSOR, ...LIMITS, ...STATES, ...SEED_COLUMNS, NO_SEED, connectivity: 1 };
type GrowthThread = Thread & typeof constants & Bound<{ unravel: typeof unravel }>;

/** Lets a queued voxel join its nearest region if that has grown far enough, and queues what the next step must visit. */
function visit(k: GrowthThread, place: number, step: number, tail: Out<"int32">, ...growth: Growth): void {
  const [image, seeds, ranges, states, origins, queues, lastStep, limit, pace, ...weights] = growth;
  const { shape } = image;
  const voxel = queues.get(step & 1, place);
  if (states[voxel] >= k.BARRED) return;
  const point = k.unravel(voxel, shape);
  const moveOf = (side: number): number[] => [((side / 9) | 0) - 1, (((side / 3) | 0) % 3) - 1, (side % 3) - 1];
  const neighbourAt = (side: number): number =>
    voxel + moveOf(side).reduce((flat, move, axis) => flat * shape[axis] + move);
  const lowestOf = (sides: number): number => 31 - Math.clz32(sides & -sides);
  const admits = (seed: number, other: number): boolean => {
    const region = seeds.get(seed, k.REGION);
    return image[other] >= ranges.get(region, 0) && image[other] <= ranges.get(region, 1);
  };
  const enqueue = (other: number): void => {
    if (k.atomicMax(states, other, step + 1) <= step) queues.set(~step & 1, k.atomicAdd(tail, k.TAIL, 1), other);
  };

  // The sides are first sorted into sets of bits, so that all their loads are in flight together.
  let [joined, free] = [0, 0];
  for (const side of k.unroll(27)) {
    const move = moveOf(side);
    if (side === 13 || k.dot(move, move) > k.connectivity) continue;
    const isInside = move.every((by, axis) => by === 0 || (by < 0 ? point[axis] > 0 : point[axis] < shape[axis] - 1));
    const state = states[isInside ? neighbourAt(side) : voxel];
    joined |= k.int32(state > k.JOINED - step) << side;
    free |= k.int32(isInside && state <= step) << side;
  }

  let [best, nearest] = [k.NO_SEED, k.int64(limit)];
  for (; joined !== 0; joined &= joined - 1) {
    const seed = origins[neighbourAt(lowestOf(joined))];
    if (seed === best || !admits(seed, voxel)) continue;
    const distance = k
      .unravel(seeds.get(seed, k.PLACE), shape)
      .reduce((sum, at, axis) => sum + k.int64(at - point[axis]) ** 2 * weights[axis], k.int64(0));
    if (distance < nearest || (distance === nearest && seed < best)) [best, nearest] = [seed, distance];
  }
  if (best === k.NO_SEED) return;
  if (nearest > k.int64(Math.min(step, lastStep)) ** 2 * pace) {
    enqueue(voxel);
    return;
  }
  origins[voxel] = best;
  k.atomicMax(states, voxel, k.JOINED - step);
  for (; free !== 0; free &= free - 1) {
    const neighbour = neighbourAt(lowestOf(free));
    if (admits(best, neighbour)) enqueue(neighbour);
  }
}

const options = { constants, helpers: { unravel, visit }, groupSize: deviceGroup };

const takeWideStep = libraryKernel(function takeWideStep(k, cursor: Out<"int32">, ...growth: Growth) {
  const [step, length] = [cursor[k.STEP], cursor[k.LENGTH]];
  const share = Math.ceil(length / (k.groupCount[0] * k.groupSize)) * k.groupSize;
  const first = Math.min(k.group[0] * share, length);
  for (const place of k.spread(first, first + Math.min(share, length - first))) k.visit(place, step, cursor, ...growth);
}, options);

/** Moves the cursor on from the step that was just taken, and goes on until the front is wide. */
const takeNarrowSteps = libraryKernel(function takeNarrowSteps(k, cursor: Out<"int32">, ...growth: Growth) {
  const tail = k.shared("int32", k.TAIL + 1);
  let step = k.broadcast(cursor[k.STEP]) + 1;
  let length = k.broadcast(cursor[k.TAIL]);
  for (let taken = 0; taken < k.STEPS_PER_LAUNCH && length > 0 && length <= k.NARROW; taken++) {
    if (k.thread === 0) tail[k.TAIL] = 0;
    k.barrier();
    for (const place of k.spread(length)) k.visit(place, step, tail, ...growth);
    k.barrier();
    length = k.broadcast(tail[k.TAIL]);
    step++;
  }
  if (k.thread === 0) [cursor[k.STEP], cursor[k.LENGTH], cursor[k.TAIL]] = [step, length, 0];
}, options);

const clearVoxels = libraryKernel(
  function clearVoxels(k, mask: In, states: Out<"int32">, origins: Out<"int32">) {
    const [voxel] = k.index;
    states[voxel] = k.hasMask && mask[voxel] === 0 ? k.BARRED : 0;
    origins[voxel] = k.NO_SEED;
  },
  { constants: { ...constants, hasMask: false } },
);

/** The seed voxels join in step 0, and queue all voxels around them for step 1. The grid has 27 sides per seed. */
const plantSeeds = libraryKernel(
  function plantSeeds(k, cursor: Out<"int32">, ...[image, seeds, , states, origins, queues]: Growth) {
    const [seed, side] = k.index;
    const { shape } = image;
    const [z, y, x] = k.unravel(seeds.get(seed, k.PLACE), shape);
    const point = [z + ((side / 9) | 0) - 1, y + (((side / 3) | 0) % 3) - 1, x + (side % 3) - 1];
    if (point.some((at, axis) => at < 0 || at >= shape[axis])) return;
    const voxel = k.ravelIndex(point, shape);
    if (side === 13) {
      k.atomicMin(origins, voxel, seed);
      k.atomicMax(states, voxel, k.JOINED);
    } else if (k.atomicMax(states, voxel, 1) === 0) queues.set(1, k.atomicAdd(cursor, k.TAIL, 1), voxel);
  },
  { constants, helpers: { unravel, ravelIndex } },
);

const nameRegions = libraryKernel(
  function nameRegions(k, seeds: In<"int32", 2>, origins: Out<"int32">) {
    const seed = origins[k.index[0]];
    origins[k.index[0]] = seed === k.NO_SEED ? 0 : seeds.get(seed, k.LABEL);
  },
  { constants },
);

/** The label of each voxel of `volume`, as a list. */
export async function growFronts(
  work: Workspace,
  volume: NDArray,
  mask: NDArray | undefined,
  { table, ranges }: Seeds,
  { weights, limit, pace, lastStep }: Metric,
  connectivity: number,
): Promise<NDArray<"int32">> {
  const { size } = volume;
  const [states, origins] = [work.empty([size], "int32"), work.empty([size], "int32")];
  const [queues, cursor] = [work.empty([2, size], "int32"), work.zeros([3], "int32")];
  const growth = [volume, table, ranges, states, origins, queues, lastStep, limit, pace, ...weights] as const;
  clearVoxels.with({ hasMask: mask !== undefined }).launch([size], (mask ?? volume).ravel(), states, origins);
  plantSeeds.launch([table.shape[0], 27], cursor, ...growth);

  const [narrow, wide] = [takeNarrowSteps.with({ connectivity }), takeWideStep.with({ connectivity })];
  const { groups } = shareOut(work.device, size);
  narrow.launch([1], cursor, ...growth);
  for (let launches = 2; (await cursor.read())[CURSOR.LENGTH] > 0; launches *= 2) {
    for (let done = 0; done < Math.min(launches, MOST_LAUNCHES_PER_READ); done++) {
      wide.launch([groups], cursor, ...growth);
      narrow.launch([1], cursor, ...growth);
    }
  }
  nameRegions.launch([size], table, origins);
  return origins;
}
