/** Zstandard (RFC 8878). numcodecs takes no limit on its output, so each frame is measured before it is decoded. */

import { loadNativeZstd } from "#io/platform";
import { viewOf } from "../byte-source.js";
import { damaged } from "../format-error.js";
import { type Decoder, deliver, invalidData } from "./decoder.js";

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a50;
const Descriptor = { SingleSegment: 0x20, Checksum: 0x04, LongContentSize: 0xc0 } as const;
const BlockType = { Repeated: 1, Compressed: 2 } as const;
const MAX_BLOCK_BYTES = 2 ** 17;
/** By how much a frame of unstated size may overshoot before that is noticed. */
const MAX_EXCESS_BYTES = 2 ** 25;

interface Frame {
  bytes: Uint8Array;
  /** Where the content size is, or would be. */
  sizeAt: number;
  statedSize: number | undefined;
  /** The most that its blocks can hold. */
  greatestSize: number;
}

function unsignedAt(bytes: Uint8Array, at: number, width: number): number {
  if (at + width > bytes.length) throw damaged("its zstd data is cut short");
  return bytes.subarray(at, at + width).reduceRight((value, byte) => value * 256 + byte, 0);
}

function measureFrame(bytes: Uint8Array): Frame {
  const descriptor = unsignedAt(bytes, 4, 1);
  const singleSegment = descriptor & Descriptor.SingleSegment ? 1 : 0;
  const sizeAt = 6 - singleSegment + [0, 1, 2, 4][descriptor & 3];
  const width = [singleSegment, 2, 4, 8][descriptor >> 6];
  const statedSize = width === 0 ? undefined : unsignedAt(bytes, sizeAt, width) + (width === 2 ? 256 : 0);
  let end = sizeAt + width;
  let greatestSize = 0;
  for (let isLast = 0; !isLast; ) {
    const header = unsignedAt(bytes, end, 3);
    const [type, size] = [(header >> 1) & 3, header >> 3];
    isLast = header & 1;
    greatestSize += type === BlockType.Compressed ? MAX_BLOCK_BYTES : size;
    end += 3 + (type === BlockType.Repeated ? 1 : size);
  }
  if (descriptor & Descriptor.Checksum) end += 4;
  if (end > bytes.length) throw damaged("its zstd data is cut short");
  return { bytes: bytes.subarray(0, end), sizeAt, statedSize, greatestSize };
}

function* framesIn(input: Uint8Array): Generator<Frame> {
  // Fewer bytes than a magic number are padding.
  for (let at = 0; at + 4 <= input.length; ) {
    const magic = unsignedAt(input, at, 4);
    if (magic === MAGIC) {
      const frame = measureFrame(input.subarray(at));
      at += frame.bytes.length;
      yield frame;
    } else if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) at += 8 + unsignedAt(input, at + 4, 4);
    else throw damaged("its zstd data is invalid");
  }
}

/** The decoder stops at a stated size. */
function withStatedSize({ bytes, sizeAt }: Frame, size: number): Uint8Array {
  const stated = new Uint8Array(bytes.length + 8);
  stated.set(bytes.subarray(0, sizeAt));
  stated[4] |= Descriptor.LongContentSize;
  viewOf(stated).setBigUint64(sizeAt, BigInt(size), true);
  stated.set(bytes.subarray(sizeAt), sizeAt + 8);
  return stated;
}

async function decodePortably(frame: Frame, output: Uint8Array): Promise<number> {
  const { default: Zstd } = await import("numcodecs/zstd");
  const mayOverflow = frame.statedSize === undefined && frame.greatestSize > output.length + MAX_EXCESS_BYTES;
  try {
    const bytes = mayOverflow ? withStatedSize(frame, output.length) : frame.bytes;
    return deliver(await Zstd.fromConfig({ id: "zstd" }).decode(bytes), output);
  } catch (error) {
    if (/too small/.test(String(error))) return Infinity;
    throw invalidData("zstd", error);
  }
}

export async function loadZstd(): Promise<Decoder> {
  const decodeNatively = await loadNativeZstd();
  return async (input, output) => {
    let length = 0;
    for (const frame of framesIn(input)) {
      const room = output.subarray(length);
      if ((frame.statedSize ?? 0) > room.length) return Infinity;
      if (frame.greatestSize === 0) continue;
      const decoded = await (decodeNatively ? decodeNatively(frame.bytes, room) : decodePortably(frame, room));
      // Frames that claim data and give none could go on for as long as the file.
      if (decoded === 0) throw invalidData("zstd", undefined);
      length += decoded;
      if (length > output.length) break;
    }
    return length;
  };
}
