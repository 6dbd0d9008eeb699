import { viewOf } from "../byte-source.js";
import { deliver } from "../compression/decoder.js";
import { damaged, unsupported } from "../format-error.js";
import { Scratch } from "../jobs.js";

const CLEAR = 256;
const END = 257;
const TABLE_SIZE = 4096;
const WORD_BYTES = 4;
const INVALID = -1;
const MAX_BYTES = 2 ** 31 - 2 * TABLE_SIZE;
const MAX_KEPT_BYTES = 2 ** 22;

/**
 * Each string has been written before, so an entry is a place in the output. Its first four bytes are also kept as a
 * word: in a noisy image nearly all strings are that short, and then need no branch that could be mispredicted.
 * One entry more takes what is added to a full table.
 */
const TABLE = {
  starts: new Int32Array(TABLE_SIZE + 1),
  lengths: new Int32Array(TABLE_SIZE + 1).fill(1),
  heads: Int32Array.from({ length: TABLE_SIZE + 1 }, (_, code) => code),
};

const kept = new Scratch();

/**
 * `bytes` has the input, and after a word to spare the room for the output, up to `limit`, with another word to spare.
 * Returns where the output ends. The loop calls nothing, takes its arrays as arguments and marks its sums as 32 bits
 * wide, all of which keeps its values in registers.
 */
function decodeCodes(
  bytes: DataView,
  available: number,
  limit: number,
  starts: Int32Array,
  lengths: Int32Array,
  heads: Int32Array,
): number {
  let read = 0;
  let bit = 0;
  let written = (available + WORD_BYTES) | 0;
  let width = 9;
  // The first code after a clearing adds no string, which is done by giving it the entry of the end code.
  let free = END;
  let widensAt = 511;
  let head = 0;
  let length = 0;

  for (;;) {
    const code = ((bytes.getInt32(read) << bit) >>> (32 - width)) & (TABLE_SIZE - 1);
    read = (read + ((bit + width) >> 3)) | 0;
    bit = (bit + width) & 7;
    if (read >= available && (read > available || bit > 0)) return written;
    if (code >> 1 === CLEAR >> 1) {
      if (code === END) return written;
      width = 9;
      free = END;
      widensAt = 511;
      length = 0;
      continue;
    }
    if (code > free && written < limit) return INVALID;

    // The new string is the previous one and the first byte of this one, which may itself be the new string.
    const firstByte = (code === free ? head : heads[code]) & 255;
    heads[free] = head | ((firstByte << (length << 3)) & ((length - WORD_BYTES) >> 31));
    starts[free] = written - length;
    lengths[free] = length + 1;
    free = (free + 1) | 0;
    if (free === widensAt) {
      if (width === 12) free = TABLE_SIZE;
      else {
        width = (width + 1) | 0;
        widensAt = width === 12 ? TABLE_SIZE + 1 : ((1 << width) - 1) | 0;
      }
    }

    head = heads[code];
    length = lengths[code];
    const end = (written + length) | 0;
    // Some writers give the end code the wrong width, which makes it look like a last datum.
    if (end > limit) return written === limit && 8 * (available - read) - bit < 16 ? written : end;
    bytes.setInt32(written, head, true);
    if (length > WORD_BYTES) {
      const from = starts[code];
      for (let step = WORD_BYTES; step < length; step = (step + WORD_BYTES) | 0) {
        bytes.setInt32((written + step) | 0, bytes.getInt32((from + step) | 0, true), true);
      }
    }
    written = end;
  }
}

/** TIFF's LZW: codes of 9 to 12 bits, high bit first, that widen one code early. */
export function decodeLzw(input: Uint8Array, output: Uint8Array): number {
  if (input[0] === 0 && input[1] & 1) throw unsupported("the LZW compression from before TIFF 6.0");
  const start = input.length + WORD_BYTES;
  const limit = start + output.length;
  if (limit > MAX_BYTES) throw unsupported("an LZW strip or tile that takes 2 GiB");
  const bytes = (limit <= MAX_KEPT_BYTES ? kept : new Scratch()).take(limit + WORD_BYTES);
  bytes.set(input);
  const end = decodeCodes(viewOf(bytes), input.length, limit, TABLE.starts, TABLE.lengths, TABLE.heads);
  if (end === INVALID) throw damaged("its LZW data is invalid");
  return end > limit ? Infinity : deliver(bytes.subarray(start, end), output);
}
