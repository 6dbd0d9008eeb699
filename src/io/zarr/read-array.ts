/** One Zarr array, whose chunks zarrita finds and decodes. */
import * as zarrita from "zarrita";
import { itemSize, type TypedArray } from "../../dtype.js";
import { describeShape, sizeOf } from "../../shape.js";
import { type Box, cellsUnder, copyStrided } from "../boxes.js";
import { readBytes, readRest } from "../byte-source.js";
import { type Folder, withinPart } from "../folder.js";
import { damaged, FormatError, truncated } from "../format-error.js";
import { defaultAxes } from "../host-image.js";
import type { ImageFile } from "../image-file.js";
import { type Job, runJobs } from "../jobs.js";
import { withHalvesWidened } from "../samples.js";
import type { StoredImage } from "../stored-image.js";
import { registerGuard } from "./read-codecs.js";
import type { ZarrNode } from "./read-documents.js";
import { carrierOf, checkMetadata } from "./read-metadata.js";

/** No codec makes a chunk larger than twice its size and this. */
const MAX_OVERHEAD_BYTES = 2 ** 16;

/** The files of an array, with `document` in the place of its metadata. */
function storeOf(folder: Folder, document: unknown, chunkBytes: number): zarrita.AsyncReadable {
  return {
    async get(key) {
      if (key === "/zarr.json" || key === "/.zarray") return new TextEncoder().encode(JSON.stringify(document));
      const source = await folder.file(key);
      if (source && source.size > 2 * chunkBytes + MAX_OVERHEAD_BYTES) {
        throw damaged(`it takes ${source.size} bytes, for ${chunkBytes} bytes of values`);
      }
      return source && (await readRest(source, 0));
    },
    async getRange(key, range) {
      const source = await folder.file(key);
      if (!source) return undefined;
      if (!("suffixLength" in range)) return await readBytes(source, range.offset, range.length, "a part of its shard");
      if (range.suffixLength > source.size) throw truncated("its shard is shorter than the index");
      return await readRest(source, source.size - range.suffixLength);
    },
  };
}

/** Ours are passed on, from within zarrita's if need be. */
function failInZarrita(error: unknown): never {
  const { cause = error } = error as Error;
  if (error instanceof FormatError) throw error;
  if (cause instanceof FormatError) throw cause;
  throw new FormatError(`this is no valid Zarr (${(cause as Error).message}).`, { cause });
}

export async function openArray(folder: Folder, node: ZarrNode): Promise<StoredImage & Pick<ImageFile, "details">> {
  const { shape, chunkShape, shardShape, type, compression, document } = checkMetadata(node);
  const carrier = carrierOf(type);
  const chunkSize = sizeOf(chunkShape);
  registerGuard();
  const store = storeOf(folder, document, chunkSize * itemSize(carrier));
  const open = node.version === 2 ? zarrita.open.v2 : zarrita.open.v3;
  const array = await open(store, { kind: "array", attrs: false }).catch(failInZarrita);

  function* jobsFor(box: Box, target: TypedArray): Generator<Job> {
    for (const cell of cellsUnder(box, chunkShape)) {
      const index = cell.start.map((first, axis) => first / chunkShape[axis]);
      yield () =>
        withinPart(`chunk ${describeShape(index)}`, async () => {
          const { data, stride } = await array.getChunk(index).catch(failInZarrita);
          if (data.length !== chunkSize) throw damaged(`it has ${data.length} values, not the declared ${chunkSize}`);
          copyStrided(data as TypedArray, stride, cell, target, box);
        });
    }
  }
  const stored: StoredImage = {
    shape,
    dtype: type === "bool" ? type : carrier,
    axes: defaultAxes(shape.length),
    spacing: undefined,
    unit: undefined,
    chunkShape,
    readBox: (box, target) => runJobs(jobsFor(box, target)),
  };
  const details = {
    compression,
    chunks: chunkShape.join(" x "),
    ...(shardShape && { shards: shardShape.join(" x ") }),
  };
  return { ...(type === "float16" ? withHalvesWidened(stored) : stored), details };
}
