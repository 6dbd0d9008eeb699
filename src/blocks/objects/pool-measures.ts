/** Adds up the measures of an object's pieces. Integer sums stay exact, so the table is that of the whole volume. */
import { PAIRS } from "../../image/regions/covariances.js";
import { toFloats } from "../../image/regions/host-tables.js";
import type { Measures } from "../../image/regions/measures.js";
import type { Box } from "../../io/boxes.js";
import { padTo3D, type Shape } from "../../shape.js";
import type { RecordReader } from "../run/records.js";

const LISTS = [
  "counts",
  "boxes",
  "coordinateSums",
  "sums",
  "moments",
  "extremes",
  "deviations",
  "scatters",
  "exits",
] as const;

export async function readMeasures(record: RecordReader): Promise<Measures> {
  return Object.fromEntries(await Promise.all(LISTS.map(async (name) => [name, await record.read(name)])));
}

/** Zeros for `rows` objects, in lists of the types and widths of `like`. */
export function blankMeasures(like: Measures, rows: number): Measures {
  const blank = (list: Measures[keyof Measures]): unknown =>
    new (list.constructor as Float64ArrayConstructor)((rows * list.length) / Math.max(like.counts.length, 1));
  return Object.fromEntries(LISTS.map((name) => [name, blank(like[name])])) as unknown as Measures;
}

/** From the coordinates of a block to those of the volume. */
function moveToVolume({ counts, boxes, coordinateSums, sums, moments }: Measures, core: Box, whole: Shape): void {
  const [starts, lengths, sides] = [padTo3D(core.start, 0), padTo3D(core.shape, 1), padTo3D(whole, 1)];
  const weights = toFloats(sums);
  for (const [axis, start] of starts.entries()) {
    for (let row = 0; row < boxes.length / 6; row++) {
      boxes[6 * row + axis] += sides[axis] - start - lengths[axis];
      boxes[6 * row + 3 + axis] += start;
    }
    for (let row = 0; row < coordinateSums.length / 3; row++) coordinateSums[3 * row + axis] += counts[row] * start;
    for (let row = 0; row < moments.length / 3; row++) moments[3 * row + axis] += weights[row] * start;
  }
}

type Row = readonly [measures: Measures, row: number];

/** Second moments are about the voxel nearest to the centroid, which moves when pieces are joined. */
function pooledScatters(parts: readonly Row[]): number[] {
  const sumOf = ([{ coordinateSums }, row]: Row, axis: number): number => coordinateSums[3 * row + axis];
  const countOf = ([{ counts }, row]: Row): number => counts[row];
  const centre = [0, 1, 2].map((axis) =>
    Math.round((sumOf(parts[0], axis) + sumOf(parts[1], axis)) / (countOf(parts[0]) + countOf(parts[1]))),
  );
  const [first, second] = parts.map((part) => {
    const own = [0, 1, 2].map((axis) => Math.round(sumOf(part, axis) / countOf(part)));
    const offsets = own.map((at, axis) => sumOf(part, axis) - countOf(part) * at);
    const moves = own.map((at, axis) => at - centre[axis]);
    return PAIRS.map(
      ([a, b], pair) =>
        part[0].scatters[PAIRS.length * part[1] + pair] +
        moves[a] * offsets[b] +
        offsets[a] * moves[b] +
        countOf(part) * moves[a] * moves[b],
    );
  });
  return first.map((moment, pair) => moment + second[pair]);
}

function pooledDeviation(parts: readonly Row[]): number {
  const [a, b] = parts.map(([{ counts, sums, deviations }, row]) => ({
    count: counts[row],
    mean: Number(sums[row]) / counts[row],
    variance: deviations[row] ** 2,
  }));
  const count = a.count + b.count;
  return Math.sqrt(
    (a.count * a.variance + b.count * b.variance + (a.count * b.count * (a.mean - b.mean) ** 2) / count) / count,
  );
}

function addCells(target: Float64Array, row: number, source: Float64Array, piece: number, width: number): void {
  for (let column = 0; column < width; column++) target[width * row + column] += source[width * piece + column];
}

/** It must come before the piece's counts and sums are added. */
function poolSpreads(total: Measures, row: number, pieces: Measures, piece: number): void {
  const isFirst = total.counts[row] === 0;
  const both: Row[] = [
    [total, row],
    [pieces, piece],
  ];
  if (pieces.deviations.length > 0) total.deviations[row] = isFirst ? pieces.deviations[piece] : pooledDeviation(both);
  if (pieces.scatters.length > 0) {
    const own = pieces.scatters.subarray(PAIRS.length * piece, PAIRS.length * (piece + 1));
    total.scatters.set(isFirst ? own : pooledScatters(both), PAIRS.length * row);
  }
}

/** Likewise. */
function poolRanges({ counts, boxes, extremes }: Measures, row: number, pieces: Measures, piece: number): void {
  for (let cell = 0; cell < 6 && boxes.length > 0; cell++)
    boxes[6 * row + cell] = Math.max(boxes[6 * row + cell], pieces.boxes[6 * piece + cell]);
  if (extremes.length === 0) return;
  const isFirst = counts[row] === 0;
  extremes[2 * row] = Math.min(isFirst ? Infinity : extremes[2 * row], pieces.extremes[2 * piece]);
  extremes[2 * row + 1] = Math.max(isFirst ? -Infinity : extremes[2 * row + 1], pieces.extremes[2 * piece + 1]);
}

/** Adds a block's pieces, which it changes, to the `rows` of their objects. A piece without voxels has the row -1. */
export function poolBlock(total: Measures, pieces: Measures, rows: Int32Array, core: Box, whole: Shape): void {
  moveToVolume(pieces, core, whole);
  const hasSpreads = pieces.deviations.length > 0 || pieces.scatters.length > 0;
  const additive = (["counts", "coordinateSums", "moments", "exits"] as const)
    .map((name) => ({ target: total[name], source: pieces[name], width: pieces[name].length / rows.length }))
    .filter(({ width }) => width > 0);
  for (let piece = 0; piece < rows.length; piece++) {
    const row = rows[piece];
    if (row < 0) continue;
    poolRanges(total, row, pieces, piece);
    if (hasSpreads) poolSpreads(total, row, pieces, piece);
    if (pieces.sums.length > 0) (total.sums as Float64Array)[row] += (pieces.sums as Float64Array)[piece];
    for (const { target, source, width } of additive) addCells(target, row, source, piece, width);
  }
}
