import { ArgumentError, describeValue } from "../errors.js";
import { checkOptionNames } from "./arguments.js";
import { openImage } from "./formats.js";
import type { HostImage } from "./host-image.js";
import { readFile } from "./read-file.js";
import { readAtIndex, readWhole, type StoredImage } from "./stored-image.js";

export interface ReadImageOptions {
  /** Reads only this channel, counted from 0, and drops its axis: C, or S if there is no C. */
  channel?: number;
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
  return readFile("readImage", source, async (bytes, name) => {
    const stored = await openImage(bytes);
    return channel === undefined ? readWhole(stored) : readChannel(stored, channel, name);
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
