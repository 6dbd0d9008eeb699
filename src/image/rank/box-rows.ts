/** The maximum of a box along the rows. In shared memory, each round makes the windows up to four times as long. */
import { deviceGroup, libraryKernel } from "../../array/kernel.js";
import type { View } from "../../array/view.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { type DType, itemSize } from "../../dtype.js";
import { ceilDivide, MAX_ELEMENTS } from "../../shape.js";
import { type BorderMode, borderIndex, orFill } from "../border.js";
import { type Cell, forEachCell, ownCells } from "./cells.js";
import { ANY_FORMAT, decode, encode, formatOf, type Reading } from "./keys.js";
import type { AxisWindow } from "./window.js";

/** There are two tiles. */
const TILE_BYTES = 8192;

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

const tileFor = (dtype: DType): number => TILE_BYTES / itemSize(formatOf(dtype).keyType);

/** At least half of a tile is to be outputs. */
export function fitsRowTiles(dtype: DType, { lines: [rows, length], size }: AxisWindow): boolean {
  return 2 * size <= tileFor(dtype) && rows * (length + size) + TILE_BYTES <= MAX_ELEMENTS;
}

export function filterRows(source: View, target: View, window: AxisWindow, { mode, cval, isReversed }: Reading): void {
  const { lines, size, before } = window;
  const [rows, length] = lines;
  const tile = tileFor(source.dtype);
  const groups = ceilDivide(rows * (length + size - 1) - size + 1, tile - size + 1);
  maximaAlongRows
    .with({ ...formatOf(source.dtype), tile, mode })
    .launch([groups], source, target, [rows, length, size, before], cval, isReversed);
}
