/** A stable radix sort, one byte of the keys per pass. */
import type { Bound, In, Int, Out, Thread } from "../compiler/language.js";
import { isFloat, isSigned, itemSize } from "../dtype.js";
import { ceilDivide, roundUp } from "../shape.js";
import { deviceGroup, libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";
import { orderKey } from "./ordering.js";
import { scanInPlace, sumBefore } from "./scan.js";
import { ownShare } from "./shares.js";

const DIGITS = 256;
/** So few groups add up the counts themselves sooner than a scan is launched. */
const MOST_GROUPS_UNSCANNED = 128;
const SHARED_BYTES_UNSCANNED = 18 * 1024;

/** A pass's shift, and the bits to flip so that its digits ascend in the wanted order. */
type Pass = readonly Int[];

function digitOf(k: Thread & Bound<{ orderKey: typeof orderKey }>, keys: In, key: number, [shift, flip]: Pass): number {
  return (k.int32(k.orderKey(key, keys.dtype) >> shift) & 255) ^ flip;
}

const shared = { constants: { DIGITS, isScanned: true }, helpers: { digitOf, orderKey, ownShare, sumBefore } };

/** Counts that get scanned are by digit and then by group, so that the scan tells each group where its digits go. */
const countDigits = libraryKernel(
  function countDigits(k, keys: In, pass: Pass, share: Int, counts: Out<"int32">) {
    const own = k.shared("int32", k.DIGITS);
    for (const digit of k.spread(k.DIGITS)) own[digit] = 0;
    k.barrier();
    for (const i of k.spread(...k.ownShare(share, keys.length))) k.atomicAdd(own, k.digitOf(keys, keys[i], pass), 1);
    k.barrier();
    for (const digit of k.spread(k.DIGITS)) {
      counts[k.isScanned ? digit * k.groupCount[0] + k.group[0] : k.group[0] * k.DIGITS + digit] = own[digit];
    }
  },
  { ...shared, groupSize: deviceGroup },
);

const moveInOrder = libraryKernel(
  function moveInOrder(
    k,
    keys: In,
    values: In<"int32">,
    pass: Pass,
    share: Int,
    starts: In<"int32">,
    movedKeys: Out,
    movedValues: Out<"int32">,
  ) {
    const next = k.shared("int32", k.DIGITS);
    for (const digit of k.spread(k.DIGITS)) next[digit] = starts[digit * k.groupCount[0] + k.group[0]];
    const [begin, end] = k.ownShare(share, keys.length);
    for (let i = begin; i < end; i++) {
      const key = keys[i];
      const place = next[k.digitOf(keys, key, pass)]++;
      movedKeys[place] = key;
      movedValues[place] = values[i];
    }
  },
  { ...shared, groupSize: 1 },
);

/** Takes one key per thread at a time. Each marks its digit in a bit table, and counts the marks before its own. */
const moveSideBySide = libraryKernel(
  function moveSideBySide(
    k,
    keys: In,
    values: In<"int32">,
    pass: Pass,
    share: Int,
    starts: In<"int32">,
    movedKeys: Out,
    movedValues: Out<"int32">,
  ) {
    const wordsPerDigit = k.groupSize / 32;
    const marks = k.shared("uint32", wordsPerDigit * k.DIGITS);
    const before = k.shared("int32", wordsPerDigit * k.DIGITS);
    const [begin, end] = k.ownShare(share, keys.length);
    // Each thread also keeps the books of the digit that has its number.
    let next = k.isScanned ? starts[k.thread * k.groupCount[0] + k.group[0]] : 0;
    if (!k.isScanned) {
      let total = 0;
      for (const cell of k.spread(starts.length)) {
        const count = starts[cell];
        total += count;
        if (cell < k.group[0] * k.DIGITS) next += count;
      }
      next += k.sumBefore(total);
    }
    for (let done = 0; done < end - begin; done += k.groupSize) {
      for (const word of k.unroll(wordsPerDigit)) marks[word * k.DIGITS + k.thread] = 0;
      k.barrier();
      const hasKey = done + k.thread < end - begin;
      const i = hasKey ? begin + done + k.thread : begin;
      const [key, value] = [keys[i], values[i]];
      const slot = (k.thread >> 5) * k.DIGITS + k.digitOf(keys, key, pass);
      const bit = k.uint32(1) << k.thread;
      if (hasKey) k.atomicOr(marks, slot, bit);
      k.barrier();
      const amongNeighbours = k.popcount(marks[slot] & (bit - 1));
      for (const word of k.unroll(wordsPerDigit)) {
        before[word * k.DIGITS + k.thread] = next;
        next += k.popcount(marks[word * k.DIGITS + k.thread]);
      }
      k.barrier();
      if (hasKey) {
        movedKeys[before[slot] + amongNeighbours] = key;
        movedValues[before[slot] + amongNeighbours] = value;
      }
    }
  },
  { ...shared, groupSize: DIGITS },
);

/** The values in the order of their keys. Equal keys keep their order. Keys must not be NaN. */
export function sortBy(keys: NDArray, values: NDArray<"int32">, { descending = false } = {}): NDArray<"int32"> {
  const { device, size } = values;
  const { wideGroups, residentGroups, sharedBytes } = device.capabilities;
  const share = roundUp(ceilDivide(size, 4 * residentGroups) || 1, wideGroups ? 4 * DIGITS : 16384);
  const groups = ceilDivide(size, share);
  using scratch = device.scope();
  const starts = scratch.allocate("sort", [DIGITS * groups], "int32");
  const passes = itemSize(keys.dtype);
  const buffers = Array.from({ length: Math.min(passes, 2) }, () => ({
    keys: scratch.allocate("sort", [size], keys.dtype),
    values: scratch.allocate("sort", [size], "int32"),
  }));

  const isScanned = !wideGroups || groups > MOST_GROUPS_UNSCANNED || sharedBytes < SHARED_BYTES_UNSCANNED;
  const count = countDigits.with({ isScanned });
  const move = (wideGroups ? moveSideBySide : moveInOrder).with({ isScanned });
  let from = { keys, values };
  for (let byte = 0; byte < passes; byte++) {
    const holdsSign = byte === passes - 1 && (isSigned(keys.dtype) || isFloat(keys.dtype));
    const pass = [8 * byte, (holdsSign ? 0x80 : 0) ^ (descending ? 0xff : 0)];
    const to = buffers[byte % 2];
    count.launch([groups], from.keys, pass, share, starts);
    if (isScanned) scanInPlace(starts);
    move.launch([groups], from.keys, from.values, pass, share, starts, to.keys, to.values);
    from = to;
  }
  return scratch.keep(from.values);
}
