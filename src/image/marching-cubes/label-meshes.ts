/** A cell is listed once for each label at its corners. Sorted by label, that list is meshed like any other. */
import { POSITIVE, requireNumber, requireOptions, requirePerAxis, wholeFrom } from "../../array/arguments.js";
import { placesOfNonzero } from "../../array/compact.js";
import { gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { sortRows } from "../../array/order/radix.js";
import { scanToTotal } from "../../array/scan.js";
import { Workspace } from "../../array/workspace.js";
import type { Bound, In, Int, Out, Thread } from "../../compiler/language.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { greatestLabel } from "../label-rows.js";
import { CELL_HELPERS, CORNERS, listCells, requireMeshable, runsOf } from "./cells.js";
import { type Mesh, mesherOf, type Volume } from "./mesher.js";

export interface LabelMeshOptions {
  /** The size of a voxel, for all axes or along z, y and x. Default 1. */
  spacing?: number | readonly number[] | undefined;
  /** Meshes this label alone. */
  label?: number;
}

export interface LabelMeshes extends Mesh {
  /** The labels that have a mesh, ascending. */
  labels: NDArray<"int32">;
  /** The mesh of `labels[i]` has the rows of `vertices` from `vertexOffsets[i]` up to `vertexOffsets[i + 1]`. */
  vertexOffsets: NDArray<"int32">;
  /** Likewise for `faces`, whose values count from the start of all vertices. */
  faceOffsets: NDArray<"int32">;
  /** The label of each vertex. */
  vertexLabels: NDArray<"int32">;
}

type List = In<"int32">;
type CellThread = Thread & Bound<typeof CELL_HELPERS> & { CORNERS: number[][] };

function labelAt(k: CellThread, position: readonly number[], labels: Volume): number {
  const [z, y, x] = position;
  return k.isWithin(position, labels.shape) ? k.int32(labels.get(z, y, x)) : 0;
}

type LabelThread = CellThread & Bound<{ labelAt: typeof labelAt }>;

function heightAt(k: LabelThread, position: readonly number[], item: number, labels: Volume, owners: In): number {
  return k.float32(k.labelAt(position, labels) === owners[item] ? 0.5 : -0.5);
}

function encloses(_k: Thread, height: number): boolean {
  return height > 0;
}

/** It gallops, since the cell is about one slice of one object away at most. */
function seek(_k: Thread, cell: number, item: number, cells: List, owners: List): number {
  const isBefore = (place: number): boolean =>
    place < cells.length && cells[place] < cell && owners[place] === owners[item];
  let last = item;
  let stride = 8;
  for (; isBefore(last + stride); stride *= 2) last += stride;
  for (stride >>= 1; stride > 0; stride >>= 1) if (isBefore(last + stride)) last += stride;
  return last + 1;
}

const meshLabels = mesherOf({ heightAt, encloses, seek }, { labelAt });

/** Visits each label at the corners of a cell once, or with `only` above 0 just that one. */
function forEachOwner(k: LabelThread, cell: number, labels: Volume, only: number, visit: (label: number) => void) {
  const origin = k.originOf(cell, labels.shape);
  const found = k.CORNERS.map((corner) => k.labelAt(k.add(origin, corner), labels));
  for (const corner of k.unroll(8)) {
    const label = found[corner];
    const isNew = k.unroll(corner).every((earlier) => found[earlier] !== label);
    if (label !== 0 && isNew && (only === 0 || label === only)) visit(label);
  }
}

const options = { constants: { CORNERS }, helpers: { ...CELL_HELPERS, labelAt, forEachOwner } };

const flagMixed = libraryKernel(function flagMixed(k, labels: Volume, only: Int, runs: Out<"uint32", 3>) {
  const [z, y, x] = k.index;
  const found = k.CORNERS.map(([dz, dy, dx]) => k.labelAt([z + dz - 1, y + dy - 1, x + dx - 1], labels));
  let differences = 0;
  for (const label of found) differences |= label ^ found[0];
  if (differences !== 0 && (only === 0 || found.some((label) => label === only)))
    k.atomicOr(runs, (z * runs.shape[1] + y) * runs.shape[2] + (x >> 5), k.uint32(1) << (x & 31));
}, options);

const countOwners = libraryKernel(function countOwners(
  k,
  labels: Volume,
  only: Int,
  cells: List,
  counts: Out<"int32">,
) {
  const [place] = k.index;
  let count = 0;
  if (place < cells.length) k.forEachOwner(cells[place], labels, only, () => count++);
  counts[place] = count;
}, options);

const listOwners = libraryKernel(function listOwners(
  k,
  labels: Volume,
  only: Int,
  cells: List,
  starts: List,
  owners: Out<"int32">,
  ownedCells: Out<"int32">,
) {
  const [place] = k.index;
  let next = starts[place];
  k.forEachOwner(cells[place], labels, only, (label) => {
    owners[next] = label;
    ownedCells[next++] = cells[place];
  });
}, options);

/** Also flags where each label starts in the list, and the list's end. */
const labelVertices = libraryKernel(function labelVertices(
  k,
  owners: List,
  vertexStarts: List,
  vertexLabels: Out<"int32">,
  isBoundary: Out<"bool">,
) {
  const [item] = k.index;
  if (item === 0 || item === owners.length || owners[item] !== owners[item - 1]) isBoundary[item] = 1;
  if (item === owners.length) return;
  for (let vertex = vertexStarts[item]; vertex < vertexStarts[item + 1]; vertex++) vertexLabels[vertex] = owners[item];
});

async function listOwnedCells(
  work: Workspace,
  labels: NDArray,
  only: number,
): Promise<{ owners: NDArray<"int32">; cells: NDArray<"int32"> }> {
  using runs = work.zeros(runsOf(work, labels.shape), "uint32");
  const cellGrid = labels.shape.map((length) => length + 1);
  flagMixed.launch(cellGrid, labels, only, runs);
  using mixed = (await listCells(work, runs)).cells;
  using starts = work.empty([mixed.size + 1], "int32");
  countOwners.launch(starts.shape, labels, only, mixed, starts);
  const count = requireMeshable(work, await scanToTotal(starts));
  using keys = work.empty([count], "int32");
  using values = work.empty([count], "int32");
  listOwners.launch(mixed.shape, labels, only, mixed, starts, keys, values);
  if (count === 0 || only > 0) return { owners: keys.ravel(), cells: values.ravel() };
  const sorted = sortRows(work.operation, { keys, values }, count);
  return { owners: sorted.keys, cells: sorted.values as NDArray<"int32"> };
}

/**
 * A closed mesh for each label above 0, all at once and in ascending order of label. Each is what `marchingCubes` gives
 * for the label's mask at level 0.5 with `closed`, but for the normals at the volume's edge, so labels that touch share
 * no vertex. Without any label, or with a `label` that is absent, there are no meshes.
 */
export async function labelMeshes(labels: NDArray, options: LabelMeshOptions = {}): Promise<LabelMeshes> {
  using work = new Workspace("labelMeshes");
  const { operation } = work;
  const volume = work.borrow("labels", labels, { ranks: [3, 3], integer: true });
  requireOptions(operation, options, ["spacing", "label"]);
  const spacing = requirePerAxis(operation, "spacing", options.spacing ?? 1, 3, POSITIVE);
  const { label } = options;
  const only = label === undefined ? 0 : requireNumber(operation, "label", label, wholeFrom(1, MAX_ELEMENTS));
  if (volume.size > 0) await greatestLabel(operation, "labels", volume);

  const { owners, cells } = await listOwnedCells(work, volume, only);
  const mesh = await meshLabels(work, { volume, cells, keys: owners, guide: owners, spacing, closed: true });
  const vertexLabels = work.empty([mesh.vertices.shape[0]], "int32");
  const isBoundary = work.zeros([cells.size + 1], "bool");
  labelVertices.launch(isBoundary.shape, owners, mesh.vertexStarts, vertexLabels, isBoundary);
  const boundaries = await placesOfNonzero(isBoundary);
  const ids = gather(owners, boundaries.reinterpret("int32", [boundaries.size - 1]));
  const [vertexOffsets, faceOffsets] = [mesh.vertexStarts, mesh.faceStarts].map((starts) => gather(starts, boundaries));
  return {
    vertices: work.result(mesh.vertices),
    faces: work.result(mesh.faces),
    normals: work.result(mesh.normals),
    labels: work.result(ids),
    vertexOffsets: work.result(vertexOffsets),
    faceOffsets: work.result(faceOffsets),
    vertexLabels: work.result(vertexLabels),
  };
}
