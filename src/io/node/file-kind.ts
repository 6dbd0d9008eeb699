/** Whether a file is an image or a point cloud, by its content. */

import { stat } from "node:fs/promises";
import { type ByteSource, readStart } from "../byte-source.js";
import { formatOf } from "../formats.js";
import { type NpyHeader, readNpyHeader } from "../npy/header.js";
import { readFile } from "../read-file.js";
import { pointFormatOf } from "../read-points.js";
import { utf16Encoding } from "../text/read.js";

export type FileKind = "image" | "cloud";

export interface Identity {
  kind: FileKind;
  /** Whether it is a plain .npy array, which can be either. */
  isEither?: boolean;
  /** The format's name, if it is a cloud. An open image knows its own. */
  cloudFormat?: string;
}

/** An image is hardly ever this narrow, and a table of points with attributes is seldom wider. */
const MOST_POINT_COLUMNS = 12;
const LEAST_ROWS_PER_COLUMN = 4;
const SAMPLE_BYTES = 512;

function isTableOfPoints({ shape, descr }: NpyHeader): boolean {
  const [rows, columns] = shape;
  const isNarrow = columns >= 3 && columns <= MOST_POINT_COLUMNS && rows >= LEAST_ROWS_PER_COLUMN * columns;
  return shape.length === 2 && (isNarrow || (columns === 3 && descr.includes("f")));
}

async function isText(source: ByteSource): Promise<boolean> {
  const start = await readStart(source, SAMPLE_BYTES);
  // Tabs and line ends, and the mark with which DOS ends a file.
  return (
    utf16Encoding(start) !== undefined || start.every((byte) => byte >= 32 || (byte >= 9 && byte <= 13) || byte === 26)
  );
}

/**
 * `preferred` settles a file that can be either. What no reader knows is a cloud if it is text and else an image, so that
 * the likelier reader says what is wrong with it.
 */
export async function identifyFile(operation: string, path: string, preferred?: FileKind): Promise<Identity> {
  if ((await stat(path).catch(() => undefined))?.isDirectory()) return { kind: "image" };
  return await readFile(operation, path, async (source): Promise<Identity> => {
    const imageFormat = (await formatOf(source))?.name;
    if (imageFormat === ".npy") {
      const header = await readNpyHeader(source);
      if (header.descr.startsWith("[")) return { kind: "cloud", cloudFormat: imageFormat };
      const kind = preferred ?? (isTableOfPoints(header) ? "cloud" : "image");
      return { kind, isEither: true, cloudFormat: imageFormat };
    }
    if (imageFormat) return { kind: "image" };
    const cloudFormat = (await pointFormatOf(source)) ?? ((await isText(source)) ? "text" : undefined);
    return { kind: cloudFormat ? "cloud" : "image", cloudFormat };
  });
}
