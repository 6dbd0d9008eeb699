/** The folder in which a run keeps its plan, and for each step a description and a record per block. */
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FileError } from "../../errors.js";
import type { PathGuard } from "../../io/folder.js";
import { openFile } from "../../io/node/files.js";
import { asFileError, writeAtomically } from "../../io/node/write-atomically.js";
import { namingFile } from "../../io/read-file.js";
import type { WriteOptions } from "../../io/write-file.js";
import { overlapped } from "../../overlap.js";
import { type BlockRecord, encodeRecord, openRecord, type RecordReader } from "./records.js";

/** A step is named by its kind and a digest of its description, so records never pass for those of another. */
export const STEP_NAME = /^[a-z]+-[0-9a-f]{16}$/;
const FILES_AT_ONCE = 8;

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

export function nameOf(description: { readonly kind: string }): string {
  return `${description.kind}-${digestOf(description)}`;
}

export class RunFolder {
  readonly operation: string;
  readonly path: string;
  readonly guard: PathGuard | undefined;

  constructor(operation: string, path: string, guard?: PathGuard) {
    this.operation = operation;
    this.path = path;
    this.guard = guard;
  }

  async pathOf(...parts: string[]): Promise<string> {
    const path = join(this.path, ...parts);
    await this.guard?.(path);
    return path;
  }

  /** Undefined if there is no such file. */
  async readJson(...parts: string[]): Promise<unknown> {
    const path = await this.pathOf(...parts);
    try {
      return JSON.parse(await readFile(path, "utf8"));
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      if (cause instanceof SyntaxError) throw new FileError(this.operation, path, "it is not valid JSON.", { cause });
      throw asFileError(this.operation, path, cause);
    }
  }

  async writeJson(value: unknown, ...parts: string[]): Promise<void> {
    const path = await this.pathOf(...parts);
    await mkdir(dirname(path), { recursive: true }).catch((cause) => {
      throw asFileError(this.operation, dirname(path), cause);
    });
    await writeAtomically(this.operation, path, `${JSON.stringify(value, undefined, 2)}\n`);
  }

  async writeRecord(step: string, block: number, record: BlockRecord, options?: WriteOptions): Promise<void> {
    await writeAtomically(this.operation, await this.pathOf(step, `${block}.bin`), encodeRecord(record), options);
  }

  /** Only a whole one counts. */
  hasRecord(step: string, block: number): Promise<boolean> {
    return this.withRecord(step, block, async () => true).catch(() => false);
  }

  async withRecord<T>(step: string, block: number, use: (record: RecordReader) => Promise<T>): Promise<T> {
    const path = await this.pathOf(step, `${block}.bin`);
    return await namingFile(this.operation, path, async () => {
      const source = await openFile(path);
      try {
        return await use(await openRecord(source));
      } finally {
        await source.close();
      }
    });
  }

  /** Reads a few records ahead, and gives them in order. */
  eachRecord<T>(
    step: string,
    blocks: readonly number[],
    use: (record: RecordReader, block: number) => Promise<T>,
  ): AsyncGenerator<T> {
    return overlapped(blocks, FILES_AT_ONCE, (block) => this.withRecord(step, block, (record) => use(record, block)));
  }

  /** Those without a whole record. */
  async missingAmong(step: string, blocks: readonly number[]): Promise<number[]> {
    const names = new Set(await readdir(await this.pathOf(step)));
    const isWhole = async (block: number): Promise<boolean> =>
      names.has(`${block}.bin`) && (await this.hasRecord(step, block));
    const verdicts: boolean[] = [];
    for await (const verdict of overlapped(blocks, FILES_AT_ONCE, isWhole)) verdicts.push(verdict);
    return blocks.filter((_, place) => !verdicts[place]);
  }
}
