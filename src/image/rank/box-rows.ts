/** The maximum of a box along the rows. In shared memory, each round makes the windows up to four times as long. */
import { deviceGroup, libraryKernel } from "../../array/kernel.js";
import type { View } from "../../array/view.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { itemSize } from "../../dtype.js";
import { ceilDivide, MAX_ELEMENTS } from "../../shape.js";
import { type BorderMode, borderIndex, orFill } from "../border.js";
import { type Cell, forEachCell, ownCells } from "./cells.js";
import { ANY_FORMAT, decode, encode, formatOf, type Reading } from "./keys.js";

/** There are two tiles. */
const TILE_BYTES = 8192;
/** Four rounds reach this far. */
const MOST_SIZE = 256;

const maximaAlongRows = libraryKernel(
  function maximaAlongRows(
    k,
    source: In,
    target: Out,
    [rows, length, size, before]: readonly Int[],
    cval: number,
    isReversed: boolean,
  ) {
    const tiles = k.shared(k.keyType, 2 * k.tile);
    // Each row is taken with its two borders.
    const pitch = length + size - 1;
    const first = k.group[0] * (k.tile - size + 1);
    const count = Math.min(rows * pitch - first, k.tile);
    const load = ({ row, x }: Cell): number => {
      const sample = source[Math.min(row, rows - 1) * length + k.borderIndex(x - before, length)];
      return k.encode(k.orFill(sample, x - before, length, cval), isReversed);
    };
    if (k.groupSize > 1) {
      // All the loads come before the first store, so that they are in flight together.
      const keys = k.ownCells(first, pitch).map((cell) => load(cell));
      for (const [turn, key] of keys.entries()) tiles[k.thread + turn * k.groupSize] = key;
    } else {
      k.forEachCell([first, count, pitch, pitch], (cell) => {
        tiles[cell.place] = load(cell);
      });
    }
    k.barrier();

    let from = 0;
    let covered = 1;
    const widened = (): ((place: number) => number) => {
      const shifts = k.unroll(4).map((part) => from + Math.min(part * covered, size - covered));
      return (place) => Math.max(...shifts.map((shift) => tiles[place + shift]));
    };
    for (; 4 * covered < size; covered *= 4) {
      const maximumAt = widened();
      const to = k.tile - from;
      for (const place of k.spread(count - 4 * covered + 1)) tiles[to + place] = maximumAt(place);
      from = to;
      k.barrier();
    }
    const maximumAt = widened();
    k.forEachCell([first, count - size + 1, pitch, length], ({ row, x, place }) => {
      target[row * length + x] = k.decode(maximumAt(place), isReversed);
    });
  },
  {
    constants: { ...ANY_FORMAT, tile: 0, mode: "nearest" as BorderMode },
    helpers: { borderIndex, orFill, encode, decode, ownCells, forEachCell },
    groupSize: deviceGroup,
  },
);

export function fitsRowTiles(rows: number, length: number, size: number): boolean {
  return size <= MOST_SIZE && (rows + 1) * (length + size) + TILE_BYTES <= MAX_ELEMENTS;
}

export function filterRows(
  source: View,
  target: View,
  [rows, length, size, before]: readonly number[],
  { mode, cval, isReversed }: Reading,
): void {
  const format = formatOf(source.dtype);
  const tile = TILE_BYTES / itemSize(format.keyType);
  const groups = ceilDivide(rows * (length + size - 1) - size + 1, tile - size + 1);
  maximaAlongRows
    .with({ ...format, tile, mode })
    .launch([groups], source, target, [rows, length, size, before], cval, isReversed);
}
