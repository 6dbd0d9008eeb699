/** OME-Zarr images and plain Zarr arrays. */
import { calibrate, type Length, noteMissingDepth } from "../calibration.js";
import { type Folder, withinPart } from "../folder.js";
import { damaged, FormatError, listSome, unsupported } from "../format-error.js";
import { axisLength } from "../host-image.js";
import { checkChoice, countsOf, type ImageFile, noteOtherSeries, type OpenOptions } from "../image-file.js";
import { openArray } from "./read-array.js";
import { isZarr, type Json, listOf, readNode, type ZarrNode } from "./read-documents.js";

/** An entry of "multiscales", and the group that has it. */
interface Multiscale {
  folder: Folder;
  node: ZarrNode;
  entry: Json;
}

const LETTERS = new Map(Object.entries({ t: "T", time: "T", c: "C", channel: "C", z: "Z", y: "Y", x: "X" }));
/** Before version 0.3, every image had these. */
const IMPLIED_AXES = [..."tczyx"];

/** From version 0.5 on, it has a key of its own. */
function omeOf({ attributes }: ZarrNode): Json {
  return attributes.ome ?? attributes;
}

function letterOf(axis: Json): string {
  const byName = (name: Json) => (typeof name === "string" ? LETTERS.get(name.toLowerCase()) : undefined);
  return byName(axis?.type) ?? byName(axis?.name ?? axis) ?? "Q";
}

/** Spatial axes under other names are z, y and x by their order. */
function lettersOf(axes: Json[]): string {
  const letters = axes.map(letterOf);
  const spatial = [...axes.keys()].filter((axis) => axes[axis]?.type === "space");
  if (spatial.some((axis) => letters[axis] === "Q")) {
    for (const [turn, axis] of spatial.reverse().entries()) letters[axis] = "XYZ"[turn] ?? "Q";
  }
  return letters.map((letter, axis) => (letters.lastIndexOf(letter) === axis ? letter : "Q")).join("");
}

/** The product of the level's own scale and that of all levels. */
function scaleOf(holders: Json[], rank: number): number[] {
  let product = new Array<number>(rank).fill(1);
  for (const { type, scale } of holders.flatMap((holder) => listOf(holder.coordinateTransformations)).filter(Boolean)) {
    if (type !== "scale") continue;
    if (listOf(scale).length !== rank) throw damaged("its OME-Zarr scale does not have a number for each axis");
    product = product.map((value, axis) => (typeof scale[axis] === "number" ? value * Math.abs(scale[axis]) : NaN));
  }
  return product;
}

function multiscalesOf(folder: Folder, node: ZarrNode): Multiscale[] {
  return listOf(omeOf(node).multiscales).map((entry) => ({ folder, node, entry: entry ?? {} }));
}

async function childrenOf(folder: Folder): Promise<string[]> {
  const names: string[] = [];
  for (const name of await folder.list()) if (await isZarr(folder.subfolder(name))) names.push(name);
  return names.sort();
}

async function findMultiscales(folder: Folder, node: ZarrNode): Promise<Multiscale[]> {
  const found = multiscalesOf(folder, node);
  if (found.length > 0) return found;
  // bioformats2raw puts each series of a file into a numbered group.
  for (let series = 0; omeOf(node)["bioformats2raw.layout"]; series++) {
    const group = folder.subfolder(String(series));
    const [first] = multiscalesOf(group, await withinPart(String(series), () => readNode(group)));
    if (!first) break;
    found.push(first);
  }
  if (found.length > 0) return found;
  const children = await childrenOf(folder);
  const remedy = children.length > 0 ? ` Name one of the folders in it: ${listSome(children)}.` : "";
  throw new FormatError(`this Zarr group is no OME-Zarr image, or was never finished.${remedy}`);
}

async function openMultiscale({ folder, node, entry }: Multiscale, options: OpenOptions): Promise<ImageFile> {
  const datasets = listOf(entry.datasets);
  if (datasets.length === 0) throw damaged("its OME-Zarr metadata lists no arrays");
  const dataset = datasets[checkChoice("level", options.level, datasets.length)];
  const path = dataset?.path;
  if (typeof path !== "string") throw damaged("its OME-Zarr metadata has a level without a path");
  const arrayFolder = folder.subfolder(path);
  const array = await withinPart(path, async () => {
    const arrayNode = await readNode(arrayFolder);
    if (!arrayNode.array) throw new FormatError("this array, which the OME-Zarr metadata lists, is missing.");
    return await openArray(arrayFolder, arrayNode);
  });

  const version = [omeOf(node).version, entry.version].find((stated) => typeof stated === "string");
  if (entry.coordinateSystems && !entry.axes) throw unsupported(`OME-Zarr ${version ?? "with coordinate systems"}`);
  const stated = entry.axes === undefined ? IMPLIED_AXES : listOf(entry.axes);
  if (stated.length !== array.shape.length) {
    throw damaged(`its OME-Zarr metadata names ${stated.length} axes, but its array has ${array.shape.length}`);
  }
  const axes = lettersOf(stated);
  const scale = scaleOf([dataset, entry], axes.length);
  function lengthAlong(letter: string): Length {
    const unit = stated[axes.indexOf(letter)]?.unit;
    return { value: scale[axes.indexOf(letter)], unit: typeof unit === "string" ? unit : undefined };
  }
  const [Z, Y, X] = [..."ZYX"].map(lengthAlong);
  // A single plane often has a z axis without a unit, which must not cost it its pixel size.
  if (axisLength({ ...array, axes }, "Z") === 1) Z.unit ??= X.unit;
  return {
    ...array,
    axes,
    ...calibrate(axes, { Z, Y, X }),
    readBox: (box, target) => withinPart(path, () => array.readBox(box, target)),
    format: version ? `OME-Zarr ${version}` : "OME-Zarr",
    details: { ...array.details, ...countsOf({ levels: datasets.length }) },
    notes: noteMissingDepth(axes, { Z, Y, X }),
  };
}

async function openPlainArray(folder: Folder, node: ZarrNode): Promise<ImageFile> {
  const array = await openArray(folder, node);
  const named = lettersOf(listOf(node.array.dimension_names ?? node.attributes._ARRAY_DIMENSIONS));
  const isNamed = named.length === array.shape.length && named.includes("X") && !named.includes("Q");
  return { ...array, axes: isNamed ? named : array.axes, format: `Zarr ${node.version}`, notes: [] };
}

export async function openZarr(folder: Folder, options: OpenOptions): Promise<ImageFile> {
  const node = await readNode(folder);
  if (node.array) return await openPlainArray(folder, node);
  const all = await findMultiscales(folder, node);
  const image = await openMultiscale(all[checkChoice("series", options.series, all.length)], options);
  return {
    ...image,
    details: { ...image.details, ...countsOf({ series: all.length }) },
    notes: [...noteOtherSeries(all.length, options), ...image.notes],
  };
}
