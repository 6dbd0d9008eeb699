import { damaged, unsupported } from "../format-error.js";

const CLEAR = 256;
const END = 257;
const FIRST_FREE = 258;
const TABLE_SIZE = 4096;

// Each string of the table has been written before, so an entry is just a place in the output.
const starts = new Uint32Array(TABLE_SIZE);
const lengths = new Uint16Array(TABLE_SIZE);

/** TIFF's LZW: codes of 9 to 12 bits, high bit first, that widen one code early. */
export function decodeLzw(input: Uint8Array, output: Uint8Array): number {
  if (input[0] === 0 && input[1] & 1) throw unsupported("the LZW compression from before TIFF 6.0");
  const capacity = output.length;
  let read = 0;
  let written = 0;
  let buffer = 0;
  let buffered = 0;
  let width = 9;
  let free = FIRST_FREE;
  let previousLength = 0;

  for (;;) {
    while (buffered < width) {
      if (read === input.length) return written;
      buffer = (buffer << 8) | input[read++];
      buffered += 8;
    }
    buffered -= width;
    const code = (buffer >>> buffered) & ((1 << width) - 1);
    if (code === END) return written;
    if (code === CLEAR) {
      width = 9;
      free = FIRST_FREE;
      previousLength = 0;
      continue;
    }
    // Some writers give the end code the wrong width, which makes it look like a last datum.
    if (written === capacity) return input.length - read <= 1 ? written : Infinity;

    if (previousLength > 0 && free < TABLE_SIZE) {
      starts[free] = written - previousLength;
      lengths[free++] = previousLength + 1;
      if (free === (1 << width) - 1 && width < 12) width++;
    }
    if (code < CLEAR) {
      output[written++] = code;
      previousLength = 1;
    } else {
      if (code >= free) throw damaged("its LZW data is invalid");
      previousLength = lengths[code];
      const end = written + previousLength;
      if (end > capacity) return Infinity;
      // Byte by byte, since the newest entry ends with the first byte that is written here.
      for (let from = starts[code]; written < end; ) output[written++] = output[from++];
    }
  }
}
