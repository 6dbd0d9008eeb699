import { loadFiles } from "#io/platform";
import { bytesOf } from "../dtype.js";
import { ArgumentError, FileError } from "../errors.js";
import { describePath, isPath } from "./arguments.js";
import { blobSource } from "./blob-source.js";
import { type ByteSource, memorySource } from "./byte-source.js";
import { FormatError } from "./format-error.js";

interface Input {
  /** What errors call the input. */
  name: string;
  open(): Promise<ByteSource>;
}

/** Puts a file's name into a parser's error. */
export async function namingFile<T>(operation: string, name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new FileError(operation, name, error.message, error.cause ? { cause: error.cause } : undefined);
  }
}

/** Opens whatever a reader accepts. */
export async function openInput(operation: string, source: unknown): Promise<{ name: string; bytes: ByteSource }> {
  const { name, open } = await resolveInput(operation, source);
  return { name, bytes: await namingFile(operation, name, open) };
}

export async function readFile<T>(
  operation: string,
  source: unknown,
  decode: (bytes: ByteSource, name: string) => Promise<T>,
): Promise<T> {
  const { name, bytes } = await openInput(operation, source);
  try {
    return await namingFile(operation, name, () => decode(bytes, name));
  } finally {
    await bytes.close();
  }
}

async function resolveInput(operation: string, source: unknown): Promise<Input> {
  if (isPath(source)) {
    const { openFile, toPath } = await loadFiles(operation, source);
    const path = toPath(operation, source);
    return { name: path, open: () => openFile(path) };
  }
  if (source instanceof Blob) {
    return { name: (source as Partial<File>).name || "(a Blob)", open: async () => blobSource(source) };
  }
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) {
    const bytes = ArrayBuffer.isView(source) ? bytesOf(source) : new Uint8Array(source);
    return { name: "(bytes in memory)", open: async () => memorySource(bytes) };
  }
  throw new ArgumentError(operation, {
    argument: "source",
    expected: "a path, a file: URL, a File, a Blob, a Uint8Array or an ArrayBuffer",
    received: describePath(source),
  });
}
