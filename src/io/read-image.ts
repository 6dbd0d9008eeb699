import { bytesOf } from "../dtype.js";
import { ArgumentError, describeValue, FileError } from "../errors.js";
import { checkOptionNames, describePath, isPath } from "./arguments.js";
import { blobSource } from "./blob-source.js";
import { type ByteSource, memorySource } from "./byte-source.js";
import { FormatError } from "./format-error.js";
import { openImage } from "./formats.js";
import type { HostImage } from "./host-image.js";
import { loadFiles } from "./platform.js";
import { readAtIndex, readWhole, type StoredImage } from "./stored-image.js";

export interface ReadImageOptions {
  /** Reads only this channel, counted from 0, and drops its axis: C, or S if there is no C. */
  channel?: number;
}

interface Input {
  /** What errors call the input. */
  name: string;
  open(): Promise<ByteSource>;
}

/**
 * Reads a TIFF or .npy file, from a path, a `File` or `Blob`, or its bytes. The content decides the format.
 * Rejects with a `FileError` if the file is missing, damaged or of an unsupported kind.
 *
 * @example
 * const { data, shape, spacing } = await readImage("cells.tif", { channel: 1 });
 */
export async function readImage(
  source: string | URL | Blob | Uint8Array | ArrayBuffer,
  options: ReadImageOptions = {},
): Promise<HostImage> {
  checkOptionNames("readImage", options, ["channel"]);
  const { channel } = options;
  if (channel !== undefined && !Number.isInteger(channel)) {
    throw new ArgumentError("readImage", {
      argument: "channel",
      expected: "a whole number",
      received: describeValue(channel),
    });
  }
  const input = await resolveInput(source);
  let bytes: ByteSource | undefined;
  try {
    bytes = await input.open();
    const stored = await openImage(bytes);
    return await (channel === undefined ? readWhole(stored) : readChannel(stored, channel, input.name));
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new FileError("readImage", input.name, error.message, error.cause ? { cause: error.cause } : undefined);
  } finally {
    await bytes?.close();
  }
}

async function resolveInput(source: unknown): Promise<Input> {
  if (isPath(source)) {
    const { openFile, toPath } = await loadFiles("readImage", source);
    const path = toPath("readImage", source);
    return { name: path, open: () => openFile(path) };
  }
  if (source instanceof Blob) {
    return { name: (source as Partial<File>).name || "(a Blob)", open: async () => blobSource(source) };
  }
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) {
    const bytes = ArrayBuffer.isView(source) ? bytesOf(source) : new Uint8Array(source);
    return { name: "(bytes in memory)", open: async () => memorySource(bytes) };
  }
  throw new ArgumentError("readImage", {
    argument: "source",
    expected: "a path, a file: URL, a File, a Blob, a Uint8Array or an ArrayBuffer",
    received: describePath(source),
  });
}

function readChannel(stored: StoredImage, channel: number, name: string): Promise<HostImage> {
  const axis = stored.axes.indexOf(stored.axes.includes("C") ? "C" : "S");
  const count = stored.shape[axis] ?? 1;
  if (channel < 0 || channel >= count) {
    throw new ArgumentError("readImage", {
      argument: "channel",
      expected: count === 1 ? "0" : `from 0 to ${count - 1}`,
      received: String(channel),
      remedy: `${name} has ${count} ${count === 1 ? "channel" : "channels"}.`,
    });
  }
  return axis < 0 ? readWhole(stored) : readAtIndex(stored, axis, channel);
}
