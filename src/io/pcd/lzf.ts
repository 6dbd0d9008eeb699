/**
 * LZF, the compression of PCD. A control byte below 32 announces that many literal bytes and one more. Any other holds
 * the length of a repeat in its top three bits, which a further byte extends, and the top of its distance in the rest.
 */
import { damaged } from "../format-error.js";
import { allocate } from "../stored-image.js";

const LONGEST_LITERAL = 32;
const [SHORTEST_REPEAT, LONGEST_REPEAT] = [3, 264];
const FARTHEST_REPEAT = 2 ** 13;
const HASH_BITS = 16;

export function decompressLzf(input: Uint8Array, length: number): Uint8Array {
  // The longest repeat takes three bytes.
  if (length > (input.length * LONGEST_REPEAT) / 3)
    throw damaged(`its header claims ${length} bytes of points, more than ${input.length} compressed bytes can hold`);
  const output = allocate("uint8", length);
  let [from, to] = [0, 0];
  while (from < input.length && to < length) {
    const control = input[from++];
    if (control < LONGEST_LITERAL) {
      for (const end = to + control + 1; to < end; ) output[to++] = input[from++];
    } else {
      const end = to + 2 + (control >> 5 === 7 ? 7 + input[from++] : control >> 5);
      const distance = ((control & 31) << 8) + input[from++] + 1;
      if (!(distance <= to)) throw damaged("its compressed data is invalid");
      for (; to < end; to++) output[to] = output[to - distance];
    }
  }
  if (from !== input.length || to !== length) throw damaged("its compressed data is longer or shorter than declared");
  return output;
}

export function compressLzf(input: Uint8Array): Uint8Array {
  const output = new Uint8Array(input.length + Math.ceil(input.length / LONGEST_LITERAL) + 1);
  const lastSeen = new Uint32Array(2 ** HASH_BITS);
  let [pending, to] = [0, 0];
  function flushLiterals(end: number): void {
    while (pending < end) {
      const length = Math.min(end - pending, LONGEST_LITERAL);
      output[to++] = length - 1;
      for (const stop = pending + length; pending < stop; ) output[to++] = input[pending++];
    }
  }

  for (let at = 0; at + SHORTEST_REPEAT <= input.length; ) {
    const hash = Math.imul((input[at] << 16) | (input[at + 1] << 8) | input[at + 2], 0x9e3779b1) >>> (32 - HASH_BITS);
    const distance = at - lastSeen[hash];
    lastSeen[hash] = at;
    const longest = distance > 0 && distance <= FARTHEST_REPEAT ? Math.min(LONGEST_REPEAT, input.length - at) : 0;
    let length = 0;
    while (length < longest && input[at + length] === input[at + length - distance]) length++;
    if (length < SHORTEST_REPEAT) {
      at++;
      continue;
    }
    flushLiterals(at);
    output[to++] = (Math.min(length - 2, 7) << 5) | ((distance - 1) >> 8);
    if (length - 2 >= 7) output[to++] = length - 9;
    output[to++] = distance - 1;
    at += length;
    pending = at;
  }
  flushLiterals(input.length);
  return output.subarray(0, to);
}
