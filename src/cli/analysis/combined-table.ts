/** One table of the objects of many images. It is put together from their own, since all of them may not fit in memory. */
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { encodeText } from "../../io/csv.js";
import { TABLE_FILE } from "../../viewer/result-names.js";
import type { ImageJob } from "./jobs.js";
import { inColumnOrder } from "./result-files.js";

export interface FinishedJob extends ImageJob {
  readonly columns: readonly string[];
  /** That of the result, or of the file. */
  readonly unit?: string;
}

const PIECE_CHARACTERS = 2 ** 18;

async function* encodeCombined(jobs: readonly FinishedJob[]): AsyncGenerator<string> {
  const widestFirst = jobs.toSorted((a, b) => b.columns.length - a.columns.length);
  const columns = inColumnOrder([...new Set(widestFirst.flatMap((job) => job.columns))]);
  let piece = `${["file", "time", "unit", ...columns].join(",")}\n`;
  for (const job of jobs) {
    const lead = [encodeText(job.path), job.time ?? "", encodeText(job.unit ?? "")].join(",");
    const places = columns.map((name) => job.columns.indexOf(name));
    let isHeader = true;
    for await (const line of createInterface({ input: createReadStream(join(job.folder.path, TABLE_FILE)) })) {
      // These tables hold only numbers, so no cell has a comma.
      const cells = line.split(",");
      if (!isHeader) piece += `${lead},${places.map((place) => cells[place] ?? "").join(",")}\n`;
      isHeader = false;
      if (piece.length < PIECE_CHARACTERS) continue;
      yield piece;
      piece = "";
    }
  }
  yield piece;
}

export function writeCombinedTable(folder: string, jobs: readonly FinishedJob[]): Promise<void> {
  return writeFile(join(folder, TABLE_FILE), encodeCombined(jobs));
}
