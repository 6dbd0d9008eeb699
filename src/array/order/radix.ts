/** A stable sort of each row of a table: by radix, one byte per pass, or by counting if the rows are short. */
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ceilDivide, roundUp } from "../../shape.js";
import { deviceGroup, kernelShape, libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { scanInPlace } from "../scan.js";
import { KEY_KERNEL, keyFormat } from "./keys.js";
import { DIGITS, keysPerThread, moveInTiles } from "./tiles.js";

/** So few groups add up the counts themselves sooner than a scan is launched. */
const MOST_GROUPS_UNSCANNED = 128;
const SHARED_BYTES_UNSCANNED = 32 * 1024;
/** Whether two, three, four or six groups fit a multiprocessor, this many make whole rounds. */
const GROUPS_PER_SLOT = 6;
const LEAST_SHARE = { gpu: 3 * DIGITS, cpu: 16384 };
/** Up to this length, comparing every pair of a row costs less than its counters by digit. */
const MOST_COMPARED = { gpu: 256, cpu: 96 };

/** Counts that get scanned are by row, digit and group, so that the scan tells each group where its digits go. */
const countDigits = libraryKernel(
  function countDigits(k, keys: In, [length, share, shift]: readonly Int[], counts: Out<"int32">) {
    const [row, group] = k.group;
    const own = k.shared("int32", k.DIGITS);
    for (const digit of k.spread(k.DIGITS)) own[digit] = 0;
    k.barrier();
    const begin = row * length + group * share;
    for (const i of k.spread(begin, begin + Math.min(length - group * share, share))) {
      k.atomicAdd(own, k.digitOf(k.toKey(keys[i]), shift, 8), 1);
    }
    k.barrier();
    for (const digit of k.spread(k.DIGITS)) {
      counts[k.isScanned ? (row * k.DIGITS + digit) * k.groupCount[1] + group : group * k.DIGITS + digit] = own[digit];
    }
  },
  { ...KEY_KERNEL, constants: { ...KEY_KERNEL.constants, DIGITS, isScanned: true }, groupSize: deviceGroup },
);

const moveInOrder = libraryKernel(
  function moveInOrder(
    k,
    keys: In,
    values: In<"int32">,
    [length, share, shift]: readonly Int[],
    starts: In<"int32">,
    movedKeys: Out,
    movedValues: Out<"int32">,
  ) {
    const [row, group] = k.group;
    const next = k.shared("int32", k.DIGITS);
    for (const digit of k.spread(k.DIGITS)) next[digit] = starts[(row * k.DIGITS + digit) * k.groupCount[1] + group];
    const begin = row * length + group * share;
    const end = begin + Math.min(length - group * share, share);
    for (let i = begin; i < end; i++) {
      const element = keys[i];
      const place = next[k.digitOf(k.toKey(element), shift, 8)]++;
      movedKeys[place] = element;
      if (k.hasValues) movedValues[place] = values[i];
    }
  },
  { ...KEY_KERNEL, constants: { ...KEY_KERNEL.constants, DIGITS }, groupSize: 1 },
);

const moveByRank = libraryKernel(function moveByRank(
  k,
  keys: In,
  values: In<"int32">,
  length: Int,
  movedKeys: Out,
  movedValues: Out<"int32">,
) {
  const [row, column] = k.index;
  const begin = row * length;
  const element = keys[begin + column];
  const own = k.toKey(element);
  let place = begin;
  for (let rival = 0; rival < length; rival++) {
    const key = k.toKey(keys[begin + rival]);
    place += k.int32(rival < column ? key <= own : key < own);
  }
  movedKeys[place] = element;
  if (k.hasValues) movedValues[place] = values[begin + column];
}, KEY_KERNEL);

export interface Table<D extends DType = DType> {
  readonly keys: NDArray<D>;
  /** What moves with the keys. If there is any, the keys' zeros and NaNs may lose their signs. */
  readonly values?: NDArray<"int32">;
  /** If the keys are known to be integers from 0 to this, their leading bytes take no passes. */
  readonly greatest?: number;
}

/** Sorts each run of `length` elements of plain arrays, NaN last. The results belong to the keys' scope. */
export function sortRows<D extends DType>(
  operation: string,
  table: Table<D>,
  length: number,
  descending = false,
): Table<D> {
  const { device, size, dtype } = table.keys;
  const { wideGroups, residentGroups, sharedBytes } = device.capabilities;
  const shape = kernelShape(device.capabilities);
  const format = keyFormat(dtype, table.values !== undefined, descending);
  const rows = size / length;
  using scratch = device.scope();
  const noValues = scratch.allocate(operation, [0], "int32");
  const newTable = (): Table<D> => ({
    keys: scratch.allocate(operation, [size], dtype),
    values: table.values && scratch.allocate(operation, [size], "int32"),
  });
  const handOut = ({ keys, values }: Table<D>): Table<D> => ({
    keys: scratch.keep(keys),
    values: values && scratch.keep(values),
  });

  let [from, to] = [table, newTable()];
  if (size === 0) return handOut(to);
  // A single row takes the radix passes whatever its length, so that the data never decides what is compiled.
  if (rows > 1 && length <= MOST_COMPARED[shape]) {
    moveByRank
      .with(format)
      .launch([rows, length], from.keys, from.values ?? noValues, length, to.keys, to.values ?? noValues);
    return handOut(to);
  }

  const even = Math.max(ceilDivide(size, GROUPS_PER_SLOT * residentGroups), LEAST_SHARE[shape]);
  const perThread = keysPerThread(format, rows > 1 ? Math.min(even, length) : even, sharedBytes);
  const share = roundUp(even, perThread * DIGITS);
  const grid = [rows, ceilDivide(length, share)];
  const isScanned = !wideGroups || rows > 1 || grid[1] > MOST_GROUPS_UNSCANNED || sharedBytes < SHARED_BYTES_UNSCANNED;
  const counts = scratch.allocate(operation, [rows * DIGITS * grid[1]], "int32");
  const count = countDigits.with({ ...format, isScanned });
  const move = wideGroups ? moveInTiles.with({ ...format, perThread, isScanned }) : moveInOrder.with(format);
  const bits = table.greatest === undefined ? format.bits : table.greatest.toString(2).length;
  for (let shift = 0; shift < bits; shift += 8) {
    if (shift > 0) [from, to] = [to, from === table ? newTable() : from];
    const pass = [length, share, shift];
    count.launch(grid, from.keys, pass, counts);
    if (isScanned) scanInPlace(counts);
    move.launch(grid, from.keys, from.values ?? noValues, pass, counts, to.keys, to.values ?? noValues);
  }
  return handOut(to);
}

/** The values in the order of their keys. Equal keys keep their order. */
export function sortBy(keys: NDArray, values: NDArray<"int32">, { descending = false } = {}): NDArray<"int32"> {
  using flat = keys.ravel();
  flat.moveTo(values.device);
  const sorted = sortRows("sort", { keys: flat, values }, values.size, descending);
  sorted.keys.dispose();
  return sorted.values as NDArray<"int32">;
}
