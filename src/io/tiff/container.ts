/** The bytes of a TIFF file, in its byte order and with its size of offsets. */
import { type ByteSource, checkRange, readBytes, viewOf } from "../byte-source.js";
import { damaged } from "../format-error.js";
import { BIG, CLASSIC } from "./tags.js";

/** One read then fetches a directory and most of its values. */
const READ_AHEAD_BYTES = 2 ** 10;

export class Container {
  readonly source: ByteSource;
  readonly fileName: string | undefined;
  readonly littleEndian: boolean;
  readonly variant;
  #unspentBytes: number;
  #ahead: { offset: number; bytes: Uint8Array } = { offset: 0, bytes: new Uint8Array(0) };

  constructor(source: ByteSource, signature: Uint8Array, fileName: string | undefined) {
    this.source = source;
    this.fileName = fileName;
    this.littleEndian = signature[0] === "I".charCodeAt(0);
    this.variant = viewOf(signature).getUint16(2, this.littleEndian) === 43 ? BIG : CLASSIC;
    // Tags that overlap could make a small file cost any amount of time and memory.
    this.#unspentBytes = 4 * source.size;
  }

  async read(offset: number, length: number, what: string): Promise<Uint8Array> {
    checkRange(this.source, offset, length, what);
    this.#unspentBytes -= length;
    if (this.#unspentBytes < 0) throw damaged("its directories claim more data than the file holds");
    if (length > READ_AHEAD_BYTES) return await readBytes(this.source, offset, length, what);
    let ahead = this.#ahead;
    if (offset < ahead.offset || offset + length > ahead.offset + ahead.bytes.length) {
      const available = Math.min(READ_AHEAD_BYTES, this.source.size - offset);
      ahead = this.#ahead = { offset, bytes: await readBytes(this.source, offset, available, what) };
    }
    return ahead.bytes.slice(offset - ahead.offset, offset - ahead.offset + length);
  }

  /** The entries of the directory at `offset`, followed by the offset of the next. */
  async readTable(offset: number, what: string): Promise<Uint8Array> {
    const { entryCount, entry, offset: offsetBytes } = this.variant;
    const count = this.unsigned(await this.read(offset, entryCount, what), 0, entryCount);
    if (count === 0 || count > 0xffff) throw damaged(`${what} claims ${count} tags`);
    return await this.read(offset + entryCount, count * entry + offsetBytes, what);
  }

  /** Without a DataView, which would move each small table into a buffer of its own. */
  unsigned(bytes: Uint8Array, at: number, width: number): number {
    let value = 0;
    for (let step = 0; step < width; step++)
      value = 256 * value + bytes[at + (this.littleEndian ? width - 1 - step : step)];
    return value;
  }
}
