import { loadCompression, loadFolderWriting } from "#io/platform";
import { dtypeOf, itemSize, type TypedArray, typedArrayClass } from "../../dtype.js";
import { ArgumentError, describeValue, FileError } from "../../errors.js";
import { forEachOverlapped } from "../../overlap.js";
import { describeShape, sizeOf } from "../../shape.js";
import { type Box, cellsUnder, copyBox, intersection, wholeBox } from "../boxes.js";
import type { PathGuard } from "../folder.js";
import { type Job, runJobs, type Scratch } from "../jobs.js";
import type { ZarrLayout } from "./write-layout.js";
import { arrayDocument, chunkKey, GROUP_KEYS, groupDocuments, ZSTD_LEVEL } from "./write-metadata.js";
import { reduceValues } from "./write-pyramid.js";

/** The files under a folder, by their paths within it. A failure is a `FileError`. */
export interface OutputFolder {
  /** Under a temporary name and then renamed, so that a file is never seen in part. */
  write(key: string, content: Uint8Array | string): Promise<void>;
  /** Undefined if there is no such file. */
  read(key: string): Promise<Uint8Array | undefined>;
  has(key: string): Promise<boolean>;
  remove(key: string): Promise<void>;
}

export interface Codec {
  encode(bytes: Uint8Array): Promise<Uint8Array>;
  decode(bytes: Uint8Array): Promise<Uint8Array>;
}

const UNCOMPRESSED: Codec = { encode: async (bytes) => bytes, decode: async (bytes) => bytes };
const LOOKS_AT_ONCE = 32;

/**
 * Writes an OME-Zarr image in steps, each of which can be repeated. One process calls `createArrays`. Any number then
 * call `writeBox`, and `reduceBox` for each further level once the level before has that part. One calls `finish`.
 */
export class ZarrWriter {
  readonly #operation: string;
  readonly #name: string;
  readonly #layout: ZarrLayout;
  readonly #folder: OutputFolder;
  readonly #codec: Codec;

  /** Touches no file. `name` is what errors call the store. */
  static async open(
    operation: string,
    path: string,
    layout: ZarrLayout,
    name = path,
    guard?: PathGuard,
  ): Promise<ZarrWriter> {
    const { folderAt } = await loadFolderWriting(operation, path);
    const { loadZstdCodec } = await loadCompression(operation, path);
    const codec = layout.compression === "zstd" ? await loadZstdCodec(ZSTD_LEVEL) : UNCOMPRESSED;
    return new ZarrWriter(operation, name, layout, folderAt(operation, path, name, guard), codec);
  }

  private constructor(operation: string, name: string, layout: ZarrLayout, folder: OutputFolder, codec: Codec) {
    this.#operation = operation;
    this.#name = name;
    this.#layout = layout;
    this.#folder = folder;
    this.#codec = codec;
  }

  /** Keeps the chunks of an earlier attempt, for a run that resumes. The store is unfinished from here on. */
  async createArrays(): Promise<void> {
    for (const key of GROUP_KEYS) await this.#folder.remove(key);
    for (const level of this.#layout.levels.keys()) await this.#writeJson(...arrayDocument(this.#layout, level));
  }

  /** `box` consists of whole chunks, as far as they lie within the level. `values` are in C order. */
  async writeBox(level: number, box: Box, values: TypedArray): Promise<void> {
    const chunks = this.#chunksOf(level, box);
    const { dtype } = this.#layout;
    if (values.length !== sizeOf(box.shape) || dtypeOf(values) !== (dtype === "bool" ? "uint8" : dtype)) {
      const expected = `${sizeOf(box.shape)} ${dtype} values`;
      const received = `${values.length} in ${describeValue(values)}`;
      throw new ArgumentError(this.#operation, { argument: "values", expected, received });
    }
    await runJobs(jobsFor(chunks, (chunk, scratch) => this.#writeChunk(level, chunk, values, box, scratch)));
  }

  /** Makes such a box of a level above 0 from the stored chunks of the level before, a few chunks at a time. */
  async reduceBox(level: number, box: Box, onChunk?: (voxelsRead: number) => void): Promise<void> {
    const chunks = this.#chunksOf(level, box, 1);
    const [finer, coarser] = this.#layout.levels.slice(level - 1);
    const steps = coarser.factors.map((factor, axis) => factor / finer.factors[axis]);
    const scaled = (values: readonly number[]): number[] => values.map((value, axis) => value * steps[axis]);
    const reduce = async (chunk: Box, scratch: Scratch): Promise<void> => {
      const under = intersection({ start: scaled(chunk.start), shape: scaled(chunk.shape) }, wholeBox(finer.shape));
      const values = reduceValues(this.#layout, await this.#readBox(level - 1, under, scratch), under.shape, steps);
      await this.#writeChunk(level, chunk, values, intersection(chunk, box), scratch);
      onChunk?.(sizeOf(under.shape));
    };
    await runJobs(jobsFor(chunks, reduce));
  }

  /** Refuses while a chunk is missing, which readers would take for zeros. That is why empty ones are written too. */
  async finish(): Promise<void> {
    for (const [level, { shape }] of this.#layout.levels.entries()) {
      const look = async ({ start }: Box): Promise<void> => {
        const key = chunkKey(this.#layout, level, start);
        if (!(await this.#folder.has(key))) throw this.#badChunk(key, "has not been written");
      };
      await forEachOverlapped(this.#chunksOf(level, wholeBox(shape)), LOOKS_AT_ONCE, look);
    }
    for (const document of groupDocuments(this.#layout)) await this.#writeJson(...document);
  }

  #chunksOf(level: number, box: Box, lowestLevel = 0): Iterable<Box> {
    const { levels } = this.#layout;
    if (!levels[level] || level < lowestLevel) {
      const expected = `from ${lowestLevel} to ${levels.length - 1}`;
      throw new ArgumentError(this.#operation, { argument: "level", expected, received: String(level) });
    }
    const { shape, chunkShape } = levels[level];
    const isAligned = (length: number, axis: number): boolean => {
      const [first, end] = [box.start[axis], box.start[axis] + box.shape[axis]];
      const endsWell = end === length || (end < length && end % chunkShape[axis] === 0);
      return first >= 0 && first <= end && first % chunkShape[axis] === 0 && endsWell;
    };
    if (box.start.length === shape.length && shape.every(isAligned)) return cellsUnder(box, chunkShape);
    throw new ArgumentError(this.#operation, {
      argument: "box",
      expected: `whole chunks of ${describeShape(chunkShape)} within ${describeShape(shape)}`,
      received: `${describeShape(box.shape)} at ${describeShape(box.start)}`,
    });
  }

  async #writeChunk(level: number, chunk: Box, values: TypedArray, box: Box, scratch: Scratch): Promise<void> {
    const bytes = scratch.take(this.#bytesIn(chunk));
    if (sizeOf(intersection(chunk, box).shape) < sizeOf(chunk.shape)) bytes.fill(0);
    copyBox(values, box, this.#valuesOf(bytes), chunk);
    await this.#folder.write(chunkKey(this.#layout, level, chunk.start), await this.#codec.encode(bytes));
  }

  async #readBox(level: number, box: Box, scratch: Scratch): Promise<TypedArray> {
    const values = this.#valuesOf(scratch.take(this.#bytesIn(box)));
    for (const chunk of cellsUnder(box, this.#layout.levels[level].chunkShape)) {
      const key = chunkKey(this.#layout, level, chunk.start);
      const stored = await this.#folder.read(key);
      if (!stored) throw this.#badChunk(key, "has not been written");
      const bytes = await this.#codec.decode(stored).catch(() => undefined);
      if (bytes?.length !== this.#bytesIn(chunk)) throw this.#badChunk(key, "is damaged");
      copyBox(this.#valuesOf(bytes), chunk, values, box);
    }
    return values;
  }

  #bytesIn({ shape }: Box): number {
    return sizeOf(shape) * itemSize(this.#layout.dtype);
  }

  #valuesOf(bytes: Uint8Array): TypedArray {
    const { dtype } = this.#layout;
    const { buffer, byteOffset, length } = bytes.byteOffset % itemSize(dtype) === 0 ? bytes : new Uint8Array(bytes);
    return new (typedArrayClass(dtype))(buffer, byteOffset, length / itemSize(dtype));
  }

  #writeJson(key: string, content: object): Promise<void> {
    return this.#folder.write(key, `${JSON.stringify(content, undefined, 2)}\n`);
  }

  #badChunk(key: string, problem: string): FileError {
    return new FileError(this.#operation, this.#name, `its chunk ${key} ${problem}.`);
  }
}

function* jobsFor(chunks: Iterable<Box>, work: (chunk: Box, scratch: Scratch) => Promise<void>): Generator<Job> {
  for (const chunk of chunks) yield (scratch) => work(chunk, scratch);
}
