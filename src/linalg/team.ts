/**
 * Kernels in which a team works through one matrix, or one row, step by step. On a GPU the team is a group, unless the
 * work is so small that each thread had better take a matrix of its own, as it always does on the CPU.
 */
import type { Bound, Helper, Thread, ThreadWith } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import type { Shape } from "../shape.js";
import { type Arguments, type Matrix, matrixKernel } from "./matrix.js";
import type { Arithmetic, SCALARS, Scalar } from "./scalars.js";

/** A member adds up to `RUN` terms plainly. */
const TEAM = { isGroup: true, SIDE: 16, RUN: 256 };
/** Rows up to this long would leave nearly all of a group idle. */
const LONGEST_SOLO = 16;
/** Rows up to this long get a group of a quarter of the size. */
const LONGEST_SHORT = 256;

type Member = Thread & typeof TEAM;

/** The team's place in the grid. */
function task(k: Member): readonly number[] {
  return k.isGroup ? k.group : k.index;
}

function isLeader(k: Member): boolean {
  return k.isGroup ? k.thread === 0 : true;
}

function sync(k: Member): void {
  if (k.isGroup) k.barrier();
}

/** Merges the members' lists, and gives each the result. It acts as `sync` too. */
function merge(k: Member, dtype: DType, own: number[], combine: (a: number[], b: number[]) => number[]): number[] {
  if (!k.isGroup) return own;
  let merged = own;
  for (const offers of [k.groupSize, k.SIDE]) {
    const offered = own.map(() => k.shared(dtype, offers));
    if (k.thread < offers) for (const [place, list] of offered.entries()) list[k.thread] = merged[place];
    k.barrier();
    const isLast = offers === k.SIDE;
    if (isLast || k.thread < k.SIDE) {
      const offerAt = (turn: number): number[] => offered.map((list) => list[isLast ? turn : turn * k.SIDE + k.thread]);
      merged = k.unroll(1, k.SIDE).reduce((sofar, turn) => combine(sofar, offerAt(turn)), offerAt(0));
    }
  }
  return merged;
}

function sumAll(k: Arithmetic & Bound<{ merge: typeof merge }>, dtype: DType, own: readonly Scalar[]): Scalar[] {
  const count = k.partsOf(own[0]).length;
  const parts = k.unroll(count * own.length).map((place) => k.partsOf(own[(place / count) | 0])[place % count]);
  const sums = k.merge(k.realType(dtype), parts, (a, b) => k.add(a, b));
  return own.map((_, place) => k.fromParts(sums.slice(count * place, count * (place + 1))));
}

/** `count` sums over a range of any length. What rounding takes from each run's sum is carried on to the next. */
function sumOver(
  k: Arithmetic & Member & Bound<{ sumAll: typeof sumAll }>,
  dtype: DType,
  [begin, end]: readonly number[],
  count: number,
  termsAt: (place: number) => Scalar[],
): Scalar[] {
  const run = k.isGroup ? k.RUN * k.groupSize : k.RUN;
  const zeros = (): Scalar[] => k.unroll(count).map(() => k.asElement(dtype, 0));
  let [totals, lost] = [zeros(), zeros()];
  for (let first = begin; first < end; first += run) {
    let sums = zeros();
    for (const place of k.spread(first, first + Math.min(run, end - first))) {
      sums = termsAt(place).map((term, own) => k.plus(sums[own], term));
    }
    const owed = sums.map((sum, own) => k.plus(sum, lost[own]));
    const grown = owed.map((sum, own) => k.plus(totals[own], sum));
    // An infinite total has lost nothing, and must not become NaN.
    lost = owed.map((sum, own) =>
      k.roughSize(grown[own]) < Infinity ? k.minus(sum, k.minus(grown[own], totals[own])) : k.asElement(dtype, 0),
    );
    totals = [...grown];
  }
  return k.sumAll(dtype, totals);
}

const TEAMWORK = { task, isLeader, sync, merge, sumAll, sumOver };
export type Teamwork = Arithmetic & typeof TEAM & Bound<typeof TEAMWORK>;

/** The teams share out the rows of `along`, whose length decides what a team is. */
export type TeamKernel<Parameters extends unknown[], Constants> = (
  along: Matrix,
  constants?: Partial<Constants>,
) => { launch(grid: Shape, ...args: Arguments<Parameters>): void };

export function teamKernel<
  Parameters extends unknown[],
  Constants extends object = object,
  Helpers extends Record<string, Helper> = Record<never, never>,
>(
  source: (
    k: ThreadWith<Constants & typeof TEAM, Helpers & typeof TEAMWORK & typeof SCALARS>,
    ...args: Parameters
  ) => void,
  options: { constants?: Constants; helpers?: Helpers } = {},
): TeamKernel<Parameters, Constants> {
  const helpers = { ...TEAMWORK, ...options.helpers } as Helpers & typeof TEAMWORK;
  const [solo, small, large] = [1, TEAM.SIDE / 2, TEAM.SIDE].map((SIDE) => {
    const constants = { ...options.constants, ...TEAM, SIDE, isGroup: SIDE > 1 } as Constants & typeof TEAM;
    return matrixKernel(source, { constants, helpers, groupSize: SIDE > 1 ? SIDE ** 2 : undefined });
  });
  return ({ storage, columns }, constants) => {
    const isSolo = !storage.engine.backend.capabilities.wideGroups || columns <= LONGEST_SOLO;
    const kernel = isSolo ? solo : columns <= LONGEST_SHORT ? small : large;
    return constants ? kernel.with(constants as Partial<Constants & typeof TEAM>) : kernel;
  };
}
