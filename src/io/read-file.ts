import { bytesOf } from "../dtype.js";
import { ArgumentError, FileError } from "../errors.js";
import { describePath, isPath } from "./arguments.js";
import { blobSource } from "./blob-source.js";
import { type ByteSource, memorySource } from "./byte-source.js";
import { FormatError } from "./format-error.js";
import { loadFiles } from "./platform.js";

interface Input {
  /** What errors call the input. */
  name: string;
  open(): Promise<ByteSource>;
}

/** Opens whatever a reader accepts, runs `decode` on it, and puts its name into a parser's error. */
export async function readFile<T>(
  operation: string,
  source: unknown,
  decode: (bytes: ByteSource, name: string) => Promise<T>,
): Promise<T> {
  const input = await resolveInput(operation, source);
  let bytes: ByteSource | undefined;
  try {
    bytes = await input.open();
    return await decode(bytes, input.name);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new FileError(operation, input.name, error.message, error.cause ? { cause: error.cause } : undefined);
  } finally {
    await bytes?.close();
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
