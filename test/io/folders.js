import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readImage } from "voxkiln/io";
import { temporaryFolder } from "../support/temporary-folder.js";

export const FOLDERS = JSON.parse(readFileSync(new URL("../fixtures/data/io-folders.json", import.meta.url), "utf8"));

/** The files of a fixture, by their paths. */
export function filesOf(name) {
  const entries = Object.entries(FOLDERS[name].files);
  return Object.fromEntries(entries.map(([path, base64]) => [path, Buffer.from(base64, "base64")]));
}

/** A new folder with these files, less those that are undefined. Its name would trip up a URL. */
export function folderWith(t, files) {
  const folder = join(temporaryFolder(t), "Probe ä #1 100%");
  mkdirSync(folder);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (content !== undefined) writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** The files of a fixture, after `change` has been at one of its JSON documents. */
export function withDocument(name, path, change) {
  const files = filesOf(name);
  const document = JSON.parse(files[path]);
  change(document);
  return { ...files, [path]: JSON.stringify(document) };
}

export const assertRefused = (t, files, message) =>
  assert.rejects(readImage(folderWith(t, files)), { name: "FileError", message });
