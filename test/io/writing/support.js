import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { inMemory } from "../../../dist/io/stored-image.js";
import { checksum } from "../support.js";

/** An image that claims to be stored in these chunks, and lists the boxes that are read from it. */
export function chunked(image, chunkShape) {
  const { readBox, ...header } = inMemory(image);
  const reads = [];
  return {
    ...header,
    chunkShape,
    reads,
    readBox(box, target) {
      reads.push(box);
      return readBox(box, target);
    },
  };
}

/** The checksum of each file under a folder, by its path there. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(
    files.map((name) => [name.replaceAll(sep, "/"), checksum(readFileSync(join(folder, name)))]),
  );
}
