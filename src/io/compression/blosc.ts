/**
 * Blosc 1. When a block is damaged, numcodecs stops there and returns whatever its memory held, with no error.
 * So a last block of known bytes is added: if they come out, all before them was decoded.
 */
import { viewOf } from "../byte-source.js";
import { damaged } from "../format-error.js";
import { allocate } from "../stored-image.js";
import { deliver, invalidData } from "./decoder.js";

const Header = { Flags: 2, DecodedSize: 4, BlockSize: 8, StoredSize: 12, End: 16 } as const;
const Flag = { Uncompressed: 0x02, Unsplit: 0x10 } as const;
/** Eight values or more would have their bits shuffled. */
const MARK_BYTES = 7;

/** A run of blocks of one size. */
interface Blocks {
  first: number;
  count: number;
  size: number;
  flags: number;
}

function withMark(input: Uint8Array, { first, count, size, flags }: Blocks, mark: Uint8Array): Uint8Array {
  const inputAt = Header.End + 4 * (count + 1);
  const markAt = inputAt + input.length;
  const frame = allocate("uint8", markAt + 4 + mark.length);
  const [from, to] = [viewOf(input), viewOf(frame)];
  frame.set(input.subarray(0, Header.End));
  frame[Header.Flags] = flags;
  to.setUint32(Header.DecodedSize, count * size + mark.length, true);
  to.setUint32(Header.BlockSize, size, true);
  to.setUint32(Header.StoredSize, frame.length, true);
  for (let block = 0; block < count; block++) {
    to.setUint32(Header.End + 4 * block, inputAt + from.getUint32(Header.End + 4 * (first + block), true), true);
  }
  to.setUint32(inputAt - 4, markAt, true);
  frame.set(input, inputAt);
  // A block that is as long as its content is stored as it is.
  to.setUint32(markAt, mark.length, true);
  frame.set(mark, markAt + 4);
  return frame;
}

async function decodeBlocks(input: Uint8Array, blocks: Blocks, output: Uint8Array): Promise<void> {
  const length = blocks.count * blocks.size;
  if (length === 0) return;
  const { default: Blosc } = await import("numcodecs/blosc");
  // It is random because the memory may still hold the last one, and sorted because its bytes may be shuffled.
  const mark = crypto.getRandomValues(new Uint8Array(Math.min(MARK_BYTES, blocks.size - 1))).sort();
  const decoded = await Blosc.fromConfig({ id: "blosc" })
    .decode(withMark(input, blocks, mark))
    .catch(() => undefined);
  if (decoded?.subarray(length).sort().join() !== mark.join()) throw invalidData("blosc", undefined);
  output.set(decoded.subarray(0, length));
}

export async function decodeBlosc(input: Uint8Array, output: Uint8Array): Promise<number> {
  const view = viewOf(input);
  if (input.length < Header.End || view.getUint32(Header.StoredSize, true) > input.length) {
    throw damaged("its blosc data is cut short");
  }
  const [length, size] = [view.getUint32(Header.DecodedSize, true), view.getUint32(Header.BlockSize, true)];
  if (length > output.length) return Infinity;
  const flags = input[Header.Flags];
  if (flags & Flag.Uncompressed) return deliver(input.subarray(Header.End, Header.End + length), output);
  if (!(Header.End + 4 * Math.ceil(length / size) <= input.length)) throw invalidData("blosc", undefined);
  const count = Math.floor(length / size);
  await decodeBlocks(input, { first: 0, count, size, flags }, output);
  // Only one block can be short, and that is now the mark.
  const last = { first: count, count: 1, size: length % size, flags: flags | Flag.Unsplit };
  await decodeBlocks(input, last, output.subarray(count * size));
  return length;
}
