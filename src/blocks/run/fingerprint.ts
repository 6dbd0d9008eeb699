/** A digest that changes when an input does, and takes no time beside reading it. */
import { createHash, type Hash } from "node:crypto";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { basename, extname, join, resolve } from "node:path";
import type { OpenOptions } from "../../io/image-file.js";
import { findFolder } from "../../io/node/files.js";
import { openImage } from "../../io/open-image.js";
import { isZarr } from "../../io/zarr/read-documents.js";

const SAMPLES = 16;
const SAMPLE_BYTES = 2 ** 14;
/** A store may have millions of files. Replacing one also changes the time of its folder, which is listed sooner. */
const MOST_ENTRIES = 20_000;

async function addSamples(hash: Hash, path: string): Promise<void> {
  const file = await open(path);
  try {
    const { size, mtimeMs } = await file.stat();
    hash.update(JSON.stringify([size, mtimeMs]));
    for (let sample = 0; sample < SAMPLES; sample++) {
      const position = Math.floor((sample * size) / SAMPLES);
      hash.update((await file.read(Buffer.alloc(SAMPLE_BYTES), 0, SAMPLE_BYTES, position)).buffer);
    }
  } finally {
    await file.close();
  }
}

/** The time of a folder counts only in place of its entries, since making `output` within it changes that too. */
async function addStore(hash: Hash, store: string, output: string): Promise<void> {
  const [root, passedOver] = await Promise.all([store, output].map((path) => realpath(path).catch(() => path)));
  const entries = [""];
  for (const entry of entries) {
    const path = join(root, entry);
    if (entry !== "" && path === passedOver) continue;
    const status = await stat(path).catch(() => undefined);
    const names = status?.isDirectory() && entries.length < MOST_ENTRIES ? await readdir(path) : undefined;
    for (const name of names?.sort().slice(0, MOST_ENTRIES) ?? []) entries.push(join(entry, name));
    if (!names || names.length > MOST_ENTRIES) hash.update(JSON.stringify([entry, status?.size, status?.mtimeMs]));
  }
}

/** The slices of a folder, or the other files of an OME-TIFF. Logs and results beside them may come and go. */
async function addParts(hash: Hash, operation: string, path: string, options: OpenOptions): Promise<void> {
  const parts = new Set<string>();
  const image = await openImage(operation, path, options, async (part) => void parts.add(part));
  await image.close();
  const { first } = image.details;
  for (const part of [...parts].sort()) {
    const isLikeSlice = first === undefined || extname(part).toLowerCase() === extname(String(first)).toLowerCase();
    const status = isLikeSlice && part !== path ? await stat(part).catch(() => undefined) : undefined;
    if (status?.isFile()) hash.update(JSON.stringify([basename(part), status.size, status.mtimeMs]));
  }
}

/** From the sizes and times of an image's files, and for a single one some of its bytes too. */
export async function fingerprintOf(
  operation: string,
  source: { readonly path: string; readonly options: OpenOptions },
  output: string,
): Promise<string> {
  const [hash, path] = [createHash("sha256"), resolve(source.path)];
  const { folder, isFolder } = await findFolder(path);
  if (!isFolder) await addSamples(hash, path);
  if (isFolder && (await isZarr(folder))) await addStore(hash, path, output);
  else await addParts(hash, operation, path, source.options);
  return hash.digest("hex").slice(0, 16);
}
