/**
 * Crosses all plateaus at once, breadth first. A queue lists their voxels by steps, and a cursor on the device moves
 * over it layer by layer. A wide layer takes a launch of its own; narrow ones, of which a winding corridor has
 * millions, run back to back in a single group.
 */
import { keepFlagged } from "../../array/compact.js";
import { gather } from "../../array/index-lists.js";
import { deviceGroup, libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Bound, In, Out } from "../../compiler/language.js";
import { type Flood, precedes, UNREACHED } from "./precedence.js";
import { type Levels, TERRAIN, type TerrainThread } from "./terrain.js";

/** The cursor: the layer that is next, and the end of the queue. */
const CURSOR = { BEGIN: 0, END: 1, TAIL: 2 };
const LIMITS = { NARROW: 1024, LAYERS_PER_LAUNCH: 16384, VOXELS_PER_LAUNCH: 2 ** 20 };
const MOST_LAUNCHES_PER_READ = 32;

const constants = { ...TERRAIN.constants, ...CURSOR, ...LIMITS, UNREACHED, isReview: false };
type PlateauThread = TerrainThread & typeof constants & Bound<{ precedes: typeof precedes }>;

/** `marks` flags the contested voxels during the first crossing; in a review, its one element says that a link changed. */
type Crossing = [levels: Levels, steps: Out<"int32">, links: Out<"int32">, queue: Out<"int32">, marks: Out];

/** Links a voxel to an entry, notes whether another is as near, and queues the neighbours that it reaches first. */
function reach(
  k: PlateauThread,
  voxel: number,
  tail: Out<"int32">,
  ...[levels, steps, links, queue, contested]: Crossing
): void {
  const [level, step] = [levels[voxel], steps[voxel]];
  const neighbours = k.neighboursOf(voxel, levels);
  const theirSteps = neighbours.map((neighbour) => steps[neighbour]);
  let entry = k.NOWHERE;
  let isContested = false;
  for (const side of k.unroll(neighbours.length)) {
    const neighbour = neighbours[side];
    if (theirSteps[side] === k.UNREACHED) {
      const isFirst = k.atomicCompareExchange(steps, neighbour, k.UNREACHED, step + 1) === k.UNREACHED;
      if (isFirst) queue[k.atomicAdd(tail, k.TAIL, 1)] = neighbour;
    } else if (theirSteps[side] === step - 1 && (step > 1 || levels[neighbour] === level)) {
      const offered = step === 1 ? neighbour : links[neighbour];
      if ((entry !== k.NOWHERE && entry !== offered) || (step > 1 && contested[neighbour])) isContested = true;
      entry = offered;
    }
  }
  links[voxel] = entry;
  contested[voxel] = k.int32(isContested);
}

/** Links a contested voxel to the entry that comes first, as far as the links below it tell by now. */
function review(k: PlateauThread, voxel: number, ...[levels, steps, links, , changed]: Crossing): void {
  const step = steps[voxel];
  let best = k.NOWHERE;
  k.forEachNeighbour(voxel, levels, (neighbour) => {
    if (steps[neighbour] !== step - 1 || levels[neighbour] !== levels[voxel]) return;
    const offered = step === 1 ? neighbour : links[neighbour];
    if (best === k.NOWHERE || k.precedes(levels, steps, links, offered, best)) best = offered;
  });
  if (best === links[voxel]) return;
  links[voxel] = best;
  changed[0] = 1;
}

/** The end of the layer that starts at `begin` in a finished queue. It gallops, since most layers are short. */
function endOfLayer(_k: PlateauThread, steps: In<"int32">, queue: In<"int32">, begin: number): number {
  if (begin === queue.length) return begin;
  const isInLayer = (place: number, ahead: number): boolean =>
    ahead < queue.length - place && steps[queue[place + ahead]] === steps[queue[begin]];
  let last = begin;
  let stride = 1;
  for (; isInLayer(last, stride); stride *= 2) last += stride;
  for (; stride > 0; stride >>= 1) if (isInLayer(last, stride)) last += stride;
  return last + 1;
}

const helpers = { ...TERRAIN.helpers, precedes, reach, review, endOfLayer };

const queueFirstLayer = libraryKernel(
  function queueFirstLayer(
    k,
    levels: Levels,
    steps: Out<"int32">,
    voxels: In<"int32">,
    queue: Out<"int32">,
    cursor: Out<"int32">,
  ) {
    const voxel = voxels[k.index[0]];
    if (steps[voxel] !== k.UNREACHED) return;
    let touchesEntry = false;
    for (const neighbour of k.neighboursOf(voxel, levels))
      touchesEntry ||= steps[neighbour] === 0 && levels[neighbour] === levels[voxel];
    if (!touchesEntry) return;
    steps[voxel] = 1;
    queue[k.atomicAdd(cursor, k.TAIL, 1)] = voxel;
  },
  { constants, helpers },
);

const crossWideLayer = libraryKernel(
  function crossWideLayer(k, cursor: Out<"int32">, ...crossing: Crossing) {
    const [, , , queue] = crossing;
    const [begin, end] = [cursor[k.BEGIN], cursor[k.END]];
    const share = Math.ceil((end - begin) / (k.groupCount[0] * k.groupSize)) * k.groupSize;
    const first = Math.min(k.group[0] * share, end - begin) + begin;
    for (const place of k.spread(first, first + Math.min(share, end - first))) {
      if (k.isReview) k.review(queue[place], ...crossing);
      else k.reach(queue[place], cursor, ...crossing);
    }
  },
  { constants, helpers, groupSize: deviceGroup },
);

/** Moves the cursor on from the layer that was just crossed, and goes on crossing until a layer is wide. */
const crossNarrowLayers = libraryKernel(
  function crossNarrowLayers(k, cursor: Out<"int32">, ...crossing: Crossing) {
    const [, steps, , queue] = crossing;
    const tail = k.shared("int32", k.TAIL + 1);
    if (k.thread === 0) tail[k.TAIL] = cursor[k.TAIL];
    const endAfter = (begin: number): number =>
      k.broadcast(k.isReview ? k.endOfLayer(steps, queue, begin) : tail[k.TAIL]);
    const start = k.broadcast(cursor[k.END]);
    let begin = start;
    let end = endAfter(begin);
    for (let layer = 0; layer < k.LAYERS_PER_LAUNCH; layer++) {
      if (end === begin || end - begin > k.NARROW || end - start > k.VOXELS_PER_LAUNCH) break;
      for (const place of k.spread(begin, end)) {
        if (k.isReview) k.review(queue[place], ...crossing);
        else k.reach(queue[place], tail, ...crossing);
      }
      k.barrier();
      begin = end;
      end = endAfter(begin);
    }
    if (k.thread === 0) [cursor[k.BEGIN], cursor[k.END], cursor[k.TAIL]] = [begin, end, tail[k.TAIL]];
  },
  { constants, helpers, groupSize: deviceGroup },
);

/** Resolves with the length of the queue. */
async function crossAll(
  { levels, steps, links, offsets }: Flood,
  queue: NDArray<"int32">,
  cursor: NDArray<"int32">,
  marks: NDArray,
  isReview: boolean,
): Promise<number> {
  const groups = 4 * levels.device.capabilities.residentGroups;
  const [narrow, wide] = [crossNarrowLayers.with({ offsets, isReview }), crossWideLayer.with({ offsets, isReview })];
  narrow.launch([1], cursor, levels, steps, links, queue, marks);
  for (let launches = 2; ; launches = Math.min(2 * launches, MOST_LAUNCHES_PER_READ)) {
    const place = await cursor.read();
    if (place[CURSOR.BEGIN] === place[CURSOR.END]) return place[CURSOR.END];
    for (let done = 0; done < launches; done++) {
      wide.launch([groups], cursor, levels, steps, links, queue, marks);
      narrow.launch([1], cursor, levels, steps, links, queue, marks);
    }
  }
}

/**
 * Gives every unreached one of `voxels` its steps and an entry. Resolves with those that have a choice of entries,
 * in the order of their steps. `flags` has an element per voxel of the volume, and is overwritten.
 */
export async function crossPlateaus(
  flood: Flood,
  voxels: NDArray<"int32">,
  flags: NDArray<"bool">,
): Promise<NDArray<"int32">> {
  const { levels, steps, offsets } = flood;
  using queue = levels.device.allocate("watershed", voxels.shape, "int32");
  using cursor = levels.device.zeros([3], { dtype: "int32" });
  queueFirstLayer.with({ offsets }).launch(voxels.shape, levels, steps, voxels, queue, cursor);
  using reached = queue.reinterpret("int32", [await crossAll(flood, queue, cursor, flags, false)]);
  using contested = gather(flags, reached);
  return await keepFlagged(reached, contested);
}

/** Has the contested voxels choose again, and sets `changed` if any chooses otherwise. */
export async function reviewPlateaus(
  flood: Flood,
  contested: NDArray<"int32">,
  changed: NDArray<"int32">,
): Promise<void> {
  using cursor = changed.device.zeros([3], { dtype: "int32" });
  await crossAll(flood, contested, cursor, changed, true);
}
