import { truncated } from "./format-error.js";
import { allocate } from "./stored-image.js";

/** Random access to the bytes of a file, wherever they are. */
export interface ByteSource {
  readonly size: number;
  /** Fills `target` with the bytes from `offset` on. The caller has checked the range. */
  readInto(target: Uint8Array, offset: number): Promise<void>;
  close(): Promise<void>;
}

export function memorySource(bytes: Uint8Array): ByteSource {
  return {
    size: bytes.length,
    readInto: async (target, offset) => target.set(bytes.subarray(offset, offset + target.length)),
    close: async () => {},
  };
}

/** `what` names the bytes in the error. */
export function checkRange(source: ByteSource, offset: number, length: number, what: string): void {
  if (offset + length > source.size) {
    throw truncated(`${what} would end at byte ${offset + length}, but there are only ${source.size} bytes`);
  }
}

export async function readBytes(source: ByteSource, offset: number, length: number, what: string): Promise<Uint8Array> {
  checkRange(source, offset, length, what);
  const bytes = allocate("uint8", length);
  await source.readInto(bytes, offset);
  return bytes;
}

/** As much of `length` as there is. */
export function readStart(source: ByteSource, length: number): Promise<Uint8Array> {
  return readBytes(source, 0, Math.min(source.size, length), "the start");
}

/** The same with a character for each byte. */
export async function readSignature(source: ByteSource, length: number): Promise<string> {
  return String.fromCharCode(...(await readStart(source, length)));
}

export function readRest(source: ByteSource, offset: number): Promise<Uint8Array> {
  return readBytes(source, offset, source.size - offset, "the rest");
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Part of an array as bytes. Node 20 cannot view more than 4 GiB as bytes at once. */
export function byteWindow(data: ArrayBufferView, start: number, length: number): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset + start, length);
}

/** All bytes of an array, in pieces that any system call takes. */
export function* byteWindows(data: ArrayBufferView): Generator<Uint8Array> {
  const limit = 2 ** 26;
  for (let start = 0; start < data.byteLength; start += limit) {
    yield byteWindow(data, start, Math.min(limit, data.byteLength - start));
  }
}
