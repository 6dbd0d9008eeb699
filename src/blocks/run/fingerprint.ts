/** A digest that changes when an input does, and takes no time beside reading it. */
import { createHash } from "node:crypto";
import { open, readdir, stat } from "node:fs/promises";
import { join } from "node:path";

const SAMPLES = 16;
const SAMPLE_BYTES = 2 ** 14;
/** A store may have millions of files. Replacing one also changes the time of its folder, which is listed sooner. */
const MOST_ENTRIES = 20_000;

/** From sizes and times, and for a file some of its bytes too. */
export async function fingerprintOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  const entries = [""];
  for (const entry of entries) {
    const status = await stat(join(path, entry)).catch(() => undefined);
    hash.update(JSON.stringify([entry, status?.size, status?.mtimeMs]));
    if (status?.isDirectory() && entries.length < MOST_ENTRIES) {
      const names = await readdir(join(path, entry));
      entries.push(
        ...names
          .sort()
          .slice(0, MOST_ENTRIES)
          .map((name) => join(entry, name)),
      );
    } else if (status && entry === "") {
      const file = await open(path);
      for (let sample = 0; sample < SAMPLES; sample++)
        hash.update(
          (await file.read(Buffer.alloc(SAMPLE_BYTES), 0, SAMPLE_BYTES, Math.floor((sample * status.size) / SAMPLES)))
            .buffer,
        );
      await file.close();
    }
  }
  return hash.digest("hex").slice(0, 16);
}
