/**
 * The GPU shape of a pass. A group's threads form a tile: `width` outputs side by side, `depth` threads along the
 * reduced axis for each, and as many such slabs as fit. The tile is chosen so that neighbours read neighbouring memory.
 */
import type { Capabilities } from "../../backends/contract.js";
import type { Int } from "../../compiler/language.js";
import { ceilDivide, sizeOf } from "../../shape.js";
import { type Axis, spacingOf } from "./axes.js";
import { type PassParameters, type PassThread, passKernel } from "./pass-kernel.js";
import type { Pass, Schedule } from "./passes.js";
import type { Parts } from "./reducer.js";
import { GPU, MOST_BATCHES } from "./tuning.js";

type TileThread = PassThread & { loads: number; perLoad: number };

function reduceTiles(
  k: TileThread,
  [length, share, outputs, width, depth, perGroup]: readonly Int[],
  lengths: readonly Int[],
  ...[source, target, centre, place, counts, centres, ...arrays]: PassParameters
): void {
  const [sources, targets] = k.splitArrays(arrays);
  const [ownShare, tile] = k.group;
  const line = (k.thread / width) | 0;
  const slab = (line / depth) | 0;
  const turn = line - slab * depth;
  const slot = slab * width + k.thread - line * width;
  const hasOutput = slot < Math.min(perGroup, outputs - tile * perGroup);
  const index = k.unravelIndex(hasOutput ? tile * perGroup + slot : 0, lengths);

  const begin = ownShare * share;
  const count = hasOutput ? Math.min(length - begin, share) : 0;
  const lastLoad = (count - 1) & -k.perLoad;
  const firstAt = k.locate(source, index) + begin * source[1];
  const firstPlace = k.locate(place, index) + begin * place[1];
  const ownCentre = k.isArray(centres) ? k.partsOf(centres, centres[k.locate(centre, index)]) : [];
  const identity = k.asState(k.reducer.identity);
  const own = k.reducer.stateTypes.map((dtype) => k.local(dtype, 1));
  const mergeIn = (state: Parts): void => k.storeState(own, 0, k.reducer.merge(k.loadState(own, 0), state));
  k.storeState(own, 0, identity);

  const stride = k.int32(depth) * k.perLoad;
  for (let first = turn * k.perLoad; first < count; first += k.loads * stride) {
    // Past the end the last load is repeated, since branches would keep the loads from being in flight together.
    const loaded = k.unroll(k.loads).map((load) => {
      const at = Math.min(first + load * stride, lastLoad);
      return sources.map((array) =>
        k.perLoad === 4 ? k.load4(array, firstAt + at) : [array[firstAt + at * source[1]]],
      );
    });
    const batch = k.unroll(k.loads * k.perLoad).map((item) => {
      const [load, within] = [Math.floor(item / k.perLoad), item % k.perLoad];
      const at = first + load * stride + within;
      const parts = loaded[load].map((elements) => elements[within]);
      const state = k.stateOf(sources, parts, ownCentre, firstPlace + at * place[1]);
      return at < count ? state : identity;
    });
    mergeIn(k.mergeBatch(batch));
  }

  const shared = k.reducer.stateTypes.map((dtype) => k.shared(dtype, k.groupSize));
  for (let left = k.int32(depth); left > 1; left = (left + 1) >> 1) {
    const half = (left + 1) >> 1;
    if (turn >= half && turn < left) k.storeState(shared, k.thread, k.loadState(own, 0));
    k.barrier();
    if (hasOutput && turn + half < left) mergeIn(k.loadState(shared, k.thread + half * width));
  }
  if (hasOutput && turn === 0)
    k.handOn(targets, k.locate(target, index) + ownShare * target[1], k.loadState(own, 0), counts);
}

const kernelFor = passKernel(reduceTiles, GPU.threads, ["loads", "perLoad"]);

export function scheduleTiles({ reduced, others, origin, holdsWords }: Pass, device: Capabilities): Schedule {
  const { length } = reduced;
  const lengths = others.map((axis) => axis.length);
  const outputs = sizeOf(lengths);
  const innermost = others.at(-1) as Axis;
  const width = spacingOf(reduced) < spacingOf(innermost) ? 1 : Math.min(innermost.length, GPU.columns);

  const isAligned = origin % 4 === 0 && others.every(({ steps }) => steps[0] % 4 === 0);
  const perLoad = holdsWords && isAligned && reduced.steps[0] === 1 ? 4 : 1;
  const loads = perLoad === 4 || length <= GPU.quadLoads ? GPU.quadLoads : GPU.loads;
  const batches = ceilDivide(length, loads * perLoad) || 1;

  const threads = GPU.groupsPerSlot * device.residentGroups * GPU.threads;
  const perThread = Math.min(ceilDivide(batches * outputs, threads), MOST_BATCHES);
  const forCoalescing = Math.min(ceilDivide(GPU.neighbours, width * perLoad), batches);
  const depth = Math.min(Math.max(forCoalescing, ceilDivide(batches, perThread)), Math.floor(GPU.threads / width));
  const share = depth * Math.max(perThread, GPU.unsplitBatches) * loads * perLoad;
  const shares = ceilDivide(length, share) || 1;
  const perGroup = Math.floor(GPU.threads / (width * depth)) * width;
  const grid = [shares, ceilDivide(outputs, perGroup)];
  const sizes = [length, share, outputs, width, depth, perGroup];
  const launch: Schedule["launch"] = (constants, args) =>
    kernelFor(constants, [loads, perLoad]).launch(grid, sizes, lengths, ...args);
  return { shares, others, launch };
}
