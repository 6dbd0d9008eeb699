/** Finds out what each source is, and adds it to the content of a page. */
import { basename, dirname, resolve } from "node:path";
import { isInexact } from "../../dtype.js";
import { isPath } from "../../io/arguments.js";
import type { OpenOptions } from "../../io/image-file.js";
import { identifyFile } from "../../io/node/file-kind.js";
import { toPath } from "../../io/node/files.js";
import { readPoints } from "../../io/read-points.js";
import { inMemory } from "../../io/stored-image.js";
import { addVolumes } from "./channels.js";
import type { Content } from "./content.js";
import { fromCloud, fromRows, isCloud } from "./point-sets.js";
import { addResultFolder, isResultFolder, refuseBatch } from "./result-folder.js";
import { checkSource, toHost, type ViewLayer, type ViewSource } from "./sources.js";
import { checkTable, isObjectTable, readTable } from "./tables.js";

export interface Reading {
  readonly time?: number;
  /** For the images that are named directly. */
  readonly open?: OpenOptions;
}

const LABELS_NAME = /(^|[^a-z])(labels|masks?|segmentation)([^a-z]|$)/i;

/** Gives the names of the sources. */
export async function collect(content: Content, given: readonly ViewSource[], reading: Reading): Promise<string[]> {
  const sources = given.map(checkSource);
  const paths = sources.map(pathOf);
  const names = paths.map((path) => path && shortName(path, paths));
  const results = paths.filter((path) => path && isResultFolder(path));
  for (const [place, source] of sources.entries()) {
    const [path = "", name] = [paths[place], names[place]];
    if (!isPath(source)) await addLayer(content, source, path, name, reading);
    else if (isResultFolder(path)) await addResultFolder(content, path, results.length > 1 ? `${name}: ` : "");
    else await addFile(content, path, name ?? path, reading);
  }
  return names.filter((name) => name !== undefined);
}

function pathOf(source: string | URL | ViewLayer): string | undefined {
  const { image, labels, points, table } = source as Record<string, unknown>;
  const path = [source, image, labels, points, table].find(isPath);
  return path && toPath("view", path);
}

/** With its folder, if another path ends in the same name. */
function shortName(path: string, all: readonly (string | undefined)[]): string {
  const name = basename(resolve(path));
  const isShared = all.some((other) => other && other !== path && basename(resolve(other)) === name);
  return isShared ? `${basename(dirname(resolve(path)))}/${name}` : name;
}

async function addFile(content: Content, path: string, name: string, reading: Reading): Promise<void> {
  refuseBatch(path);
  if (!reading.open?.raw && (await identifyFile("view", path)).kind === "cloud") {
    return addLayer(content, (await isObjectTable(path)) ? { table: path } : { points: path }, path, name, reading);
  }
  const image = await content.open(path, reading.open);
  const isLabels = LABELS_NAME.test(basename(path)) && !isInexact(image.dtype) && !image.axes.includes("S");
  addVolumes(content, image, { kind: isLabels ? "labels" : "image", name, time: reading.time });
}

/** `path` is the layer's, or "" if its data is in memory. */
async function addLayer(
  content: Content,
  layer: ViewLayer,
  path: string,
  fileName: string | undefined,
  reading: Reading,
): Promise<void> {
  if (path) content.inputs.push(path);
  const nameOr = (kind: string): string => layer.name ?? fileName ?? kind;
  if ("table" in layer) {
    content.addTable(nameOr("objects"), isPath(layer.table) ? await readTable(path) : checkTable(layer.table));
  } else if ("points" in layer) {
    const { points, ...look } = layer;
    const source = isPath(points) ? await readPoints(path) : points;
    const set = isCloud(source) ? fromCloud(source) : await fromRows(source);
    content.points.push({ ...look, ...set, name: nameOr("points") });
  } else {
    const [kind, source] = "image" in layer ? (["image", layer.image] as const) : (["labels", layer.labels] as const);
    const stored = isPath(source) ? await content.open(path, reading.open) : inMemory(await toHost(kind, source));
    addVolumes(content, stored, { ...layer, kind, name: nameOr(kind), time: reading.time });
  }
}
