// A TIFF is a chain of directories, each a table of tags.

import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { withinPart } from "../folder.js";
import { damaged } from "../format-error.js";
import { Container } from "./container.js";
import { BIG, FieldType, Tag, type TagName } from "./tags.js";

interface Entry {
  type: number;
  count: number;
  /** Where in the table the value is, or the value's offset if it does not fit there. */
  at: number;
}

const NUMBER_BYTES: Record<number, number> = {
  [FieldType.Byte]: 1,
  [FieldType.Short]: 2,
  [FieldType.Long]: 4,
  [FieldType.Rational]: 8,
  [FieldType.Float]: 4,
  [FieldType.Double]: 8,
  [FieldType.Ifd]: 4,
  [FieldType.Long8]: 8,
  [FieldType.Ifd8]: 8,
};
const KNOWN_TAGS = new Set<number>(Object.values(Tag));
const WHOLE_TYPES: number[] = [
  FieldType.Byte,
  FieldType.Short,
  FieldType.Long,
  FieldType.Ifd,
  FieldType.Long8,
  FieldType.Ifd8,
];
export const MAX_TEXT_BYTES = 2 ** 28;

/** The tags of one page. Values are fetched when asked for. */
export class Directory {
  /** Counted from 1, for messages. */
  readonly pageNumber: number;
  readonly firstInFile: Directory;
  readonly #container: Container;
  readonly #table: Uint8Array;
  readonly #entries = new Map<number, Entry>();
  #description: Promise<string> | undefined;

  constructor(container: Container, table: Uint8Array, pageNumber: number, firstInFile?: Directory) {
    this.firstInFile = firstInFile ?? this;
    this.#container = container;
    this.#table = table;
    this.pageNumber = pageNumber;
    const { entry, offset } = container.variant;
    for (let at = 0; at + entry <= table.length; at += entry) {
      const tag = container.unsigned(table, at, 2);
      // Of two descriptions, the first is the one with the structure.
      if (!KNOWN_TAGS.has(tag) || this.#entries.has(tag)) continue;
      const type = container.unsigned(table, at + 2, 2);
      this.#entries.set(tag, { type, count: container.unsigned(table, at + 4, offset), at: at + 4 + offset });
    }
  }

  get littleEndian(): boolean {
    return this.#container.littleEndian;
  }

  get isBig(): boolean {
    return this.#container.variant === BIG;
  }

  get source(): ByteSource {
    return this.#container.source;
  }

  /** Undefined in the file that was opened, which errors name anyway. */
  get fileName(): string | undefined {
    return this.#container.fileName;
  }

  namingFile<T>(work: () => Promise<T>): Promise<T> {
    return this.fileName === undefined ? work() : withinPart(this.fileName, work);
  }

  /** One of its SubIFDs. */
  async child(index: number): Promise<Directory> {
    const what = `level ${index + 1} of page ${this.pageNumber}`;
    const offset = (await this.integers("SubIfds"))[index];
    if (!offset) throw damaged(`${what} is missing`);
    return new Directory(
      this.#container,
      await this.#container.readTable(offset, what),
      this.pageNumber,
      this.firstInFile,
    );
  }

  /** How many values the tag has: 0 if it is absent. */
  count(name: TagName): number {
    return this.#entries.get(Tag[name])?.count ?? 0;
  }

  async integers(name: TagName): Promise<number[]> {
    const entry = this.#entries.get(Tag[name]);
    if (!entry) return [];
    if (!WHOLE_TYPES.includes(entry.type)) {
      throw damaged(`${this.#describe(name)} does not hold whole numbers`);
    }
    const width = NUMBER_BYTES[entry.type];
    const bytes = await this.#bytes(name, entry, entry.count * width);
    const values: number[] = [];
    for (let at = 0; at < bytes.length; at += width) values.push(this.#container.unsigned(bytes, at, width));
    return values;
  }

  /** The value of a tag that must be there unless it has a `fallback`. */
  async integer(name: TagName, fallback?: number): Promise<number> {
    const value = (await this.integers(name))[0] ?? fallback;
    if (value === undefined) throw damaged(`${this.#describe(name)} is missing`);
    return value;
  }

  /** A number as numerator and denominator, so that its inverse is rounded only once. */
  async fraction(name: TagName): Promise<[number, number] | undefined> {
    const entry = this.#entries.get(Tag[name]);
    const width = entry?.count === 1 && NUMBER_BYTES[entry.type];
    if (!entry || !width) return undefined;
    const bytes = await this.#bytes(name, entry, width);
    const view = viewOf(bytes);
    const { littleEndian } = this;
    if (entry.type === FieldType.Rational) return [view.getUint32(0, littleEndian), view.getUint32(4, littleEndian)];
    if (entry.type === FieldType.Float) return [view.getFloat32(0, littleEndian), 1];
    if (entry.type === FieldType.Double) return [view.getFloat64(0, littleEndian), 1];
    return [this.#container.unsigned(bytes, 0, width), 1];
  }

  /** It is read only once, as it may be most of the file. */
  description(): Promise<string> {
    this.#description ??= this.text("ImageDescription");
    return this.#description;
  }

  /** `limit` cuts it short after that many bytes. */
  async text(name: TagName, limit = Infinity): Promise<string> {
    const entry = this.#entries.get(Tag[name]);
    if (!entry) return "";
    if (entry.count > MAX_TEXT_BYTES) throw damaged(`${this.#describe(name)} claims to be ${entry.count} bytes long`);
    const bytes = await this.#bytes(name, entry, entry.count, limit);
    const text = bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes;
    // The specification says ASCII; in practice a µ comes as UTF-8 or as Latin-1.
    const asUtf8 = new TextDecoder().decode(text);
    return asUtf8.includes("\ufffd") ? new TextDecoder("latin1").decode(text) : asUtf8;
  }

  async #bytes(name: TagName, { at }: Entry, length: number, limit = length): Promise<Uint8Array> {
    const width = this.#container.variant.offset;
    if (length <= width) return this.#table.subarray(at, at + length);
    return this.#container.read(
      this.#container.unsigned(this.#table, at, width),
      Math.min(length, limit),
      this.#describe(name),
    );
  }

  #describe(name: TagName): string {
    return `the ${name} tag of page ${this.pageNumber}`;
  }
}

/** Follows the whole chain, so that a stack with its end cut off is noticed. */
export async function readDirectories(source: ByteSource, fileName?: string): Promise<Directory[]> {
  const container = new Container(source, await readBytes(source, 0, 4, "the TIFF header"), fileName);
  const { variant } = container;
  const lastOffsetOf = (bytes: Uint8Array) => container.unsigned(bytes, bytes.length - variant.offset, variant.offset);

  // Tables are small, so a loop or a missing end is found before much memory is spent.
  const tables = new Map<number, Uint8Array>();
  let offset = lastOffsetOf(await container.read(0, variant.header, "the TIFF header"));
  while (offset !== 0) {
    if (tables.has(offset)) throw damaged("its directories form a loop");
    const table = await container.readTable(offset, `the directory of page ${tables.size + 1}`);
    tables.set(offset, table);
    offset = lastOffsetOf(table);
  }
  const directories: Directory[] = [];
  for (const table of tables.values()) {
    const directory = new Directory(container, table, directories.length + 1, directories[0]);
    if (directory.count("ImageWidth") === 0 || directory.count("ImageLength") === 0) {
      throw damaged(`the directory of page ${directory.pageNumber} describes no image`);
    }
    directories.push(directory);
  }
  if (directories.length === 0) throw damaged("it has no pages");
  return directories;
}
