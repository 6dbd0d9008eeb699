/** The content of a gzip file as a source of bytes. Going forwards is cheap, and going back starts afresh. */

import { loadGunzip } from "#io/platform";
import { takingTurns } from "../../overlap.js";
import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { damaged, truncated } from "../format-error.js";
import type { Gunzip } from "./decoder.js";

/** The most bytes that one byte of deflate data can become. */
export const MAX_DEFLATE_EXPANSION = 1032;
const PIECE_BYTES = 2 ** 18;

export class GzipSource implements ByteSource {
  /** An upper bound, until `declareSize` is called. */
  size: number;
  readonly #file: ByteSource;
  readonly #gunzip: Gunzip;
  #pieces: AsyncGenerator<Uint8Array> | undefined;
  #piece: Uint8Array = new Uint8Array(0);
  #pieceOffset = 0;
  #isVerified = false;
  readonly #inTurn = takingTurns();

  static async open(file: ByteSource): Promise<GzipSource> {
    return new GzipSource(file, await loadGunzip());
  }

  private constructor(file: ByteSource, gunzip: Gunzip) {
    this.#file = file;
    this.#gunzip = gunzip;
    this.size = file.size * MAX_DEFLATE_EXPANSION;
  }

  /** A file whose last four bytes state another size is checked at once, before any memory is spent on it. */
  async declareSize(size: number): Promise<void> {
    this.size = size;
    const trailer = await readBytes(this.#file, this.#file.size - 4, 4, "the gzip trailer");
    if (viewOf(trailer).getUint32(0, true) !== size % 2 ** 32) await this.verify();
  }

  /** Whether the content has this many bytes. It is for a first look, and inflates that much. */
  async holds(length: number): Promise<boolean> {
    while (this.#pieceOffset + this.#piece.length < length) if (!(await this.#advance())) return false;
    return true;
  }

  readInto(target: Uint8Array, offset: number): Promise<void> {
    return this.#inTurn(async () => {
      if (offset < this.#pieceOffset) await this.#rewind();
      for (let done = 0; done < target.length; ) {
        const start = offset + done - this.#pieceOffset;
        const part = this.#piece.subarray(start, start + target.length - done);
        target.set(part, done);
        done += part.length;
        if (done < target.length && !(await this.#advance())) throw this.#tooShort();
      }
    });
  }

  /** The checksum comes last, so nothing that was read can be trusted until this has once gone to the end. */
  verify(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#isVerified) return;
      do {
        if (this.#pieceOffset + this.#piece.length > this.size) {
          throw damaged("its gzip data inflates past its declared size");
        }
      } while (await this.#advance());
      if (this.#pieceOffset < this.size) throw this.#tooShort();
      this.#isVerified = true;
    });
  }

  /** The file itself stays open. */
  close(): Promise<void> {
    return this.#inTurn(() => this.#rewind());
  }

  async #advance(): Promise<boolean> {
    this.#pieces ??= this.#gunzip(this.#storedPieces());
    const { done, value } = await this.#pieces.next().catch(async (error) => {
      await this.#rewind();
      throw error;
    });
    this.#pieceOffset += this.#piece.length;
    this.#piece = done ? new Uint8Array(0) : value;
    return !done;
  }

  async #rewind(): Promise<void> {
    await this.#pieces?.return(undefined);
    [this.#pieces, this.#piece, this.#pieceOffset] = [undefined, new Uint8Array(0), 0];
  }

  async *#storedPieces(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < this.#file.size; at += PIECE_BYTES) {
      yield await readBytes(this.#file, at, Math.min(PIECE_BYTES, this.#file.size - at), "the gzip data");
    }
  }

  #tooShort(): Error {
    return truncated(`its gzip data ends after ${this.#pieceOffset} bytes, before its declared size`);
  }
}
