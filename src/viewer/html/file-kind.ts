import { statSync } from "node:fs";
import { readBytes } from "../../io/byte-source.js";
import type { OpenOptions } from "../../io/image-file.js";
import { readFile } from "../../io/read-file.js";

const START_BYTES = 256;
/** LAS, a byte order mark of UTF-16, or text, with which PLY and PCD begin too. A character stands for a byte. */
const CLOUD = /^(LASF|\xff\xfe|\xfe\xff|([\s!-~\x80-\xff]{32}|[\s!-~\x80-\xff]+$))/;
/** Records with named fields, or rows of three floats, or many rows of 3 to 12 values. */
const NPY_CLOUD = /^\x93NUMPY[\s\S]*('descr': *\[|f\d'.*'shape': *\(\d+, *3\)|'shape': *\(\d{3,}, *([3-9]|1[012])\))/;

/** By its content. Whatever is neither gets its error from the reader of images. */
export async function kindOfFile(path: string, options: OpenOptions = {}): Promise<"image" | "cloud"> {
  if (options.raw || statSync(path, { throwIfNoEntry: false })?.isDirectory()) return "image";
  return await readFile("view", path, async (file) => {
    const start = String.fromCharCode(...(await readBytes(file, 0, Math.min(file.size, START_BYTES), "the start")));
    return CLOUD.test(start) || NPY_CLOUD.test(start) ? "cloud" : "image";
  });
}
