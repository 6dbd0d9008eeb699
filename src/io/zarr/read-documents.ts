// The JSON documents of a Zarr group or array, in either version of the format.
import { readRest } from "../byte-source.js";
import { type Folder, withinPart } from "../folder.js";
import { damaged } from "../format-error.js";

/** Nothing in it has been checked. */
// biome-ignore lint/suspicious/noExplicitAny: every use would otherwise need a cast
export type Json = any;

export interface ZarrNode {
  version: 2 | 3;
  /** Undefined for a group. */
  array: Json;
  attributes: Json;
}

const MAX_DOCUMENT_BYTES = 2 ** 24;

export async function isZarr(folder: Folder): Promise<boolean> {
  for (const name of ["zarr.json", ".zarray", ".zgroup", ".zattrs"]) if (await folder.file(name)) return true;
  return false;
}

export function listOf(value: Json): Json[] {
  return Array.isArray(value) ? value : [];
}

function parseObject(text: string): Json {
  // Python writes NaN where JSON has no such value, and a 64-bit fill value would be rounded.
  const quoted = text.replace(
    /("fill_value"\s*:\s*)(-?\d{16,20})(?=\s*[,}])|("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g,
    (word, key, digits, string) => string ?? (key ? `${key}"${digits}"` : `"${word}"`),
  );
  try {
    const parsed = JSON.parse(quoted);
    if (parsed?.constructor === Object) return parsed;
  } catch {
    // Its own message would quote the changed text.
  }
  throw damaged("it is not a JSON object");
}

function readDocument(folder: Folder, name: string): Promise<Json> {
  return withinPart(name, async () => {
    const source = await folder.file(name);
    if (source && source.size > MAX_DOCUMENT_BYTES) throw damaged(`it is ${source.size} bytes long`);
    return source && parseObject(new TextDecoder().decode(await readRest(source, 0)));
  });
}

export async function readNode(folder: Folder): Promise<ZarrNode> {
  const document = await readDocument(folder, "zarr.json");
  if (document) {
    const array = document.node_type === "group" ? undefined : document;
    return { version: 3, array, attributes: document.attributes ?? {} };
  }
  const attributes = (await readDocument(folder, ".zattrs")) ?? {};
  return { version: 2, array: await readDocument(folder, ".zarray"), attributes };
}
