/** What files hold. Programs read the JSON, so a field may be added but not changed. */
import { stat } from "node:fs/promises";
import { describeBytes } from "../../errors.js";
import type { OpenOptions } from "../../io/image-file.js";
import { type FileKind, type Identity, identifyFile } from "../../io/node/file-kind.js";
import { withImage } from "../../io/open-image.js";
import { readPoints } from "../../io/read-points.js";
import { CommandError, explainFailure, reportFailure, UsageError } from "../failures.js";
import type { CommonFlags } from "../flags.js";
import { type ImageFlags, openOptionsOf } from "../image-flags.js";
import { printJson, printLine } from "../output.js";
import { type Description, describeCloud, describeImage } from "./describe.js";

export interface InfoFlags extends CommonFlags, ImageFlags {
  as?: FileKind;
}

const LABEL_WIDTH = 13;

async function describeFile(path: string, identity: Identity, options: OpenOptions): Promise<Description> {
  if (identity.kind === "image") return await withImage("info", path, describeImage, options);
  return describeCloud(await readPoints(path), identity.cloudFormat as string);
}

async function printOne(path: string, flags: InfoFlags, options: OpenOptions): Promise<void> {
  const identity: Identity = options.raw ? { kind: "image" } : await identifyFile("info", path, flags.as);
  const { kind } = identity;
  const { format, facts, rows, notes } = await describeFile(path, identity, options);
  if (identity.isEither && kind === "cloud" && !flags.as) {
    notes.push("Its shape suggests points. --as image reads it as an image.");
  }
  const status = await stat(path);
  const fileBytes = status.isFile() ? status.size : null;
  if (flags.json) return printJson({ name: path, kind, format, ...facts, fileBytes, notes });

  printLine(`${path}: ${kind === "image" ? "image" : "point cloud"}, ${format}`);
  if (fileBytes !== null) rows.push(["file size", describeBytes(fileBytes)]);
  for (const [label, text] of [...rows, ...notes.map((note) => ["note", note])]) {
    printLine(`  ${label.padEnd(LABEL_WIDTH)}${text}`);
  }
}

export async function printInfo(paths: readonly string[], flags: InfoFlags): Promise<void> {
  if (paths.includes("")) throw new UsageError("the name of a file must not be empty.");
  const options = openOptionsOf(flags);
  let failures = 0;
  for (const path of paths) {
    try {
      await printOne(path, flags, options);
    } catch (error) {
      if (paths.length === 1) throw error;
      failures++;
      reportFailure(error, flags.verbose);
      if (flags.json) printJson({ name: path, error: explainFailure(error) });
    }
  }
  if (failures > 0) throw new CommandError(`${failures} of ${paths.length} files could not be read.`);
}
