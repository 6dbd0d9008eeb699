/**
 * Adds to tables with a row per label. A group first combines what its threads bring for the same row in shared memory,
 * so that a label that is everywhere does not make all threads of the device queue for its row.
 */
import { kernelShape } from "../../array/kernel.js";
import type { Capabilities } from "../../backends/contract.js";
import type { Out, Thread } from "../../compiler/language.js";
import { type DType, itemSize } from "../../dtype.js";

/** How many rows a group can hold at most, and in how many copies, so that neighbouring threads rarely meet. */
const SHAPES = { gpu: { mostSlots: 32, copies: 8 }, cpu: { mostSlots: 256, copies: 1 } };
const MOST_GPU_BYTES = 15 * 1024;
/** A row that finds so many slots taken goes straight to the tables. */
const PROBES = 4;

/** A table starts as zeros. One of width 0 is never touched. */
export interface TableFormat {
  readonly dtype: DType;
  readonly width: number;
  /** Whether cells keep the greatest value, not the sum. */
  readonly isMaximum?: boolean;
}

export interface LedgerShape {
  readonly formats: readonly TableFormat[];
  readonly slots: number;
  readonly copies: number;
  readonly probes: number;
}

export function shapeLedger(formats: readonly TableFormat[], capabilities: Capabilities): LedgerShape {
  const { mostSlots, copies } = SHAPES[kernelShape(capabilities)];
  const slotBytes = formats.reduce((bytes, { dtype, width }) => bytes + copies * width * itemSize(dtype), 4);
  const fitting = capabilities.wideGroups ? 2 ** Math.floor(Math.log2(MOST_GPU_BYTES / slotBytes)) : mostSlots;
  return { formats, slots: Math.min(fitting, mostSlots), copies, probes: PROBES };
}

/** Takes a list of values per table. */
export type Enter = (row: number, values: readonly (readonly number[])[]) => void;

/** Kernel helper, which every thread of the group must reach. All that `work` enters is in the tables at its end. */
export function withLedger(
  k: Thread & { ledger: LedgerShape },
  tables: readonly Out[],
  work: (enter: Enter) => void,
): void {
  const { formats, slots, copies, probes } = k.ledger;
  /** One more than the row in each slot, or 0. */
  const owners = k.shared("int32", slots);
  const held = formats.map(({ dtype, width }) => k.shared(dtype, Math.max(width * slots * copies, 1)));
  const isMaximum = (table: number): boolean => formats[table].isMaximum ?? false;
  const merge = (table: number, cells: Out, place: number, value: number): void => {
    // Reading first spares most of the atomics that would change nothing.
    if (!isMaximum(table)) k.atomicAdd(cells, place, value);
    else if (value > cells[place]) k.atomicMax(cells, place, value);
  };
  const forEachTable = (visit: (table: number, width: number) => void): void => {
    for (const [table, { width }] of formats.entries()) if (width > 0) visit(table, width);
  };

  for (const slot of k.spread(slots)) owners[slot] = 0;
  forEachTable((table) => {
    for (const cell of k.spread(held[table].length)) held[table][cell] = 0;
  });
  k.barrier();

  work((row, values) => {
    let slot = -1;
    for (let probe = 0; probe < probes && slot < 0; probe++) {
      const place = (row + probe) & (slots - 1);
      let owner = owners[place];
      if (owner === 0) owner = k.atomicCompareExchange(owners, place, 0, row + 1);
      if (owner === 0 || owner === row + 1) slot = place;
    }
    const mergeAll = (targets: readonly Out[], placeOf: (column: number, width: number) => number): void =>
      forEachTable((table, width) => {
        for (const column of k.unroll(width))
          merge(table, targets[table], placeOf(column, width), values[table][column]);
      });
    if (slot < 0) mergeAll(tables, (column, width) => row * width + column);
    else mergeAll(held, (column) => (column * slots + slot) * copies + (k.thread & (copies - 1)));
  });
  k.barrier();

  forEachTable((table, width) => {
    for (let cell = k.thread; cell < width * slots; cell += k.groupSize) {
      const owner = owners[cell & (slots - 1)];
      if (owner === 0) continue;
      const total = k
        .unroll(copies)
        .map((copy) => held[table][cell * copies + copy])
        .reduce((a, b) => (isMaximum(table) ? Math.max(a, b) : a + b));
      merge(table, tables[table], (owner - 1) * width + (cell >> Math.log2(slots)), total);
    }
  });
}
