/**
 * The CPU shape of a pass. A block merges rows into a row of accumulators, in SIMD lanes. Where few outputs lie side
 * by side, `depth` successive steps along the reduced axis make one row, which is folded up at the end.
 */
import type { Int } from "../../compiler/language.js";
import { ceilDivide, sizeOf } from "../../shape.js";
import { type Axis, longestOf, spacingOf } from "./axes.js";
import { type PassParameters, type PassThread, passKernel, type Walk } from "./pass-kernel.js";
import type { Pass, Schedule } from "./passes.js";
import type { Parts } from "./reducer.js";
import { CPU, MOST_BATCHES } from "./tuning.js";

type BlockThread = PassThread & typeof CPU & { isDense: boolean; needsPlace: boolean };

function reduceBlocks(
  k: BlockThread,
  [length, share, allColumns, width, depth, spacing]: readonly Int[],
  lengths: readonly Int[],
  ...[source, target, centre, place, counts, centres, ...arrays]: PassParameters
): void {
  const [sources, targets] = k.splitArrays(arrays);
  const [outer, ownShare, block] = k.group;
  const index = [...k.unravelIndex(outer, lengths), block * width];
  const columns = Math.min(allColumns - block * width, width);
  const across = (walk: Walk, column: number): number => k.locate(walk, index) + column * walk[walk.length - 1];
  const begin = ownShare * share;
  const count = Math.min(length - begin, share);

  const states = k.reducer.stateTypes.map((dtype) => k.shared(dtype, k.columns));
  const mergeIn = (slot: number, state: Parts): void =>
    k.storeState(states, slot, k.reducer.merge(k.loadState(states, slot), state));
  for (const slot of k.spread(columns * depth)) k.storeState(states, slot, k.asState(k.reducer.identity));

  // Looking these up costs less than dividing a slot into its turn and its column.
  const centreAt = k.isArray(centres) ? k.shared(centres.dtype, k.columns) : [];
  const placeAt = k.shared("int32", k.columns);
  if (k.needsPlace || k.isArray(centres)) {
    for (let turn = 0; turn < depth; turn++) {
      for (let column = 0; column < columns; column++) {
        const slot = turn * columns + column;
        if (k.isArray(centres)) centreAt[slot] = centres[across(centre, column)];
        if (k.needsPlace) placeAt[slot] = across(place, column) + (begin + turn) * place[1];
      }
    }
  }

  const firstAt = across(source, 0) + begin * source[1];
  const mergeRows = (rows: readonly number[], slots: number): void => {
    const starts = rows.map((row) => [firstAt + row * source[1], row * place[1]]);
    for (const slot of k.spread(slots)) {
      const ownCentre = k.isArray(centres) ? k.partsOf(centres, centreAt[slot]) : [];
      const ownPlace = k.needsPlace ? placeAt[slot] : 0;
      const batch = starts.map(([rowAt, rowPlace]) => {
        const loaded = k.loadState(sources, rowAt + (k.isDense ? slot : slot * spacing));
        return k.stateOf(sources, loaded, ownCentre, ownPlace + rowPlace);
      });
      mergeIn(slot, k.mergeBatch(batch));
    }
  };
  let row = k.int32(0);
  for (; row + k.loads * depth <= count; row += k.loads * depth) {
    mergeRows(
      k.unroll(k.loads).map((load) => row + load * depth),
      columns * depth,
    );
  }
  for (; row < count; row += depth) mergeRows([row], columns * Math.min(count - row, depth));

  for (let half = (columns * depth) >> 1; half >= columns; half >>= 1) {
    for (const slot of k.spread(half)) mergeIn(slot, k.loadState(states, slot + half));
  }
  const firstTarget = across(target, 0) + ownShare * target[1];
  for (const column of k.spread(columns))
    k.handOn(targets, firstTarget + column * target[target.length - 1], k.loadState(states, column), counts);
}

const kernelFor = passKernel(reduceBlocks, 1, ["isDense", "needsPlace"], CPU);

export function scheduleBlocks({ reduced, others: given }: Pass): Schedule {
  const { length } = reduced;
  const innermost = given.at(-1) as Axis;
  const isAlongRows = spacingOf(reduced) < spacingOf(innermost);
  const abreast = isAlongRows ? 1 : innermost.length;
  const isEvenlySpaced = isAlongRows || reduced.steps[0] === innermost.length * innermost.steps[0];
  const room = Math.min(CPU.columns / abreast, length / CPU.loads);
  const folds = isEvenlySpaced && room >= 2 && length * abreast >= 2 * CPU.leastColumns;
  const depth = folds ? 2 ** Math.floor(Math.log2(room)) : 1;

  const across = folds || innermost.length >= CPU.leastColumns ? innermost : longestOf(given);
  const width = folds ? abreast : CPU.columns;
  const spacing = (folds && isAlongRows ? reduced : across).steps[0];
  const outer = given.filter((axis) => axis !== across);
  const lengths = outer.map((axis) => axis.length);
  const share = MOST_BATCHES * CPU.loads * depth;
  const shares = ceilDivide(length, share) || 1;
  const grid = [sizeOf(lengths), shares, ceilDivide(across.length, width)];
  const sizes = [length, share, across.length, width, depth, spacing];
  const launch: Schedule["launch"] = (constants, args) => {
    const needsPlace = constants.isFirst && constants.reducer.needsPlace === true;
    kernelFor(constants, [spacing === 1, needsPlace]).launch(grid, sizes, lengths, ...args);
  };
  return { shares, others: [...outer, across], launch };
}
