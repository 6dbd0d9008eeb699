/**
 * The maximum over any footprint, for one load per run along x. As in Horner's rule, a tile takes in the first cells
 * of the longest runs, widens all that it holds by one, takes in those of the next shorter runs, and so on.
 */
import { deviceGroup, libraryKernel } from "../../array/kernel.js";
import type { View } from "../../array/view.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { forEachCell, ownCells } from "./cells.js";
import { ANY_FORMAT, decode, formatOf, type Reading } from "./keys.js";
import { MOST_TILE, padWithBorders } from "./padded.js";
import { runsOf } from "./runs.js";
import type { Window } from "./window.js";

/** A footprint up to this wide is quicker cell by cell. */
const MOST_DIRECT_WIDTH = 3;
const MOST_RUN = 128;

const maximaOfRuns = libraryKernel(
  function maximaOfRuns(
    k,
    keys: In,
    target: Out<DType, 3>,
    offsets: In<"int32">,
    bounds: In<"int32">,
    [planePitch, rowPitch]: readonly Int[],
    longest: Int,
    isReversed: boolean,
  ) {
    const [, height, width] = target.shape;
    const [z, piece] = k.group;
    const span = k.tile - longest + 1;
    const first = piece * span;
    // A tile's last cell reads the one after it, which must not be a cell that is being written. Four keep the alignment.
    const tilePitch = k.tile + 4;
    const tiles = k.shared(k.keyType, 2 * tilePitch);
    // A thread takes a cell in each quarter of the tile, so one offset serves four loads.
    const quarters = k.unroll(4).map((quarter) => (quarter * k.tile) / 4);
    let from = 0;
    for (let length = longest; length > 0; length--) {
      const [begin, end, to] = [bounds[2 * length], bounds[2 * length + 1], tilePitch - from];
      for (const place of k.spread(k.tile / 4)) {
        const greatest = k.local(k.keyType, 4);
        if (length < longest) {
          for (const [turn, quarter] of quarters.entries())
            greatest[turn] = Math.max(tiles[from + place + quarter], tiles[from + place + quarter + 1]);
        }
        for (let run = begin; run < end; run++) {
          const at = z * planePitch + first + offsets[run] + place;
          for (const [turn, quarter] of quarters.entries())
            greatest[turn] = Math.max(greatest[turn], keys[at + quarter]);
        }
        for (const [turn, quarter] of quarters.entries()) tiles[to + place + quarter] = greatest[turn];
      }
      from = to;
      k.barrier();
    }
    const isEmpty = bounds[0] === 0;
    k.forEachCell([first, Math.min(height * rowPitch - first, span), rowPitch, width], ({ row, x, place }) => {
      const maximum = k.decode(tiles[from + place], isReversed);
      target.set(z, row, x, isEmpty ? 0 : maximum);
    });
  },
  { constants: { ...ANY_FORMAT, tile: 0 }, helpers: { decode, ownCells, forEachCell }, groupSize: deviceGroup },
);

export function footprintMaxima(work: Workspace, source: View, target: View, window: Window, reading: Reading): void {
  const [depth, height, width] = source.shape;
  const padded = padWithBorders(work, source, window, reading);
  using keys = padded.keys;
  const longest = window.shape[2] <= MOST_DIRECT_WIDTH ? 1 : Math.min(window.shape[2], MOST_RUN);
  const { offsets, bounds } = runsOf(work, window, padded, longest);
  const format = formatOf(source.dtype);
  const tile = format.bits === 64 ? MOST_TILE / 2 : MOST_TILE;
  const grid = [depth, ceilDivide((height - 1) * padded.pitches[1] + width, tile - longest + 1)];
  maximaOfRuns
    .with({ ...format, tile })
    .launch(grid, keys, target, offsets, bounds, padded.pitches, longest, reading.isReversed);
}
