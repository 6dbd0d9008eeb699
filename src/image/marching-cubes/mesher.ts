/**
 * From a list of cells to a mesh. A cell owns the vertices on the three edges that leave its lowest corner, and finds
 * the others with its neighbours in the list. What is inside is left to a `Solid`.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { scanToTotal } from "../../array/scan.js";
import type { Workspace } from "../../array/workspace.js";
import type { Bound, In, Int, Out, Thread } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { CASE_ROW, caseTable } from "./cases.js";
import { CELL_HELPERS, CORNERS } from "./cells.js";

export interface Mesh {
  /** `[n, 3]`: z, y and x in physical units. */
  vertices: NDArray<"float32">;
  /** `[m, 3]`: rows of `vertices`. */
  faces: NDArray<"int32">;
  /** `[n, 3]`: z, y and x, of length 1. */
  normals: NDArray<"float32">;
}

export type Volume = In<DType, 3>;

/** Kernel helpers that describe what is meshed. `item` is a place in the list of cells. */
export type Solid = {
  /** How far a voxel, which may lie outside the volume, is above the level. NaN if that is not known. */
  heightAt(k: never, position: readonly number[], item: number, volume: Volume, keys: In): number;
  /** Whether a voxel of that height is inside. */
  encloses(k: never, height: number, keys: In): boolean;
  /** The first place after `item` at which the list, for the same surface, reaches `cell` or a later one. */
  seek(k: never, cell: number, item: number, cells: In<"int32">, guide: In<"int32">): number;
};

export interface Surface {
  readonly volume: NDArray;
  readonly cells: NDArray<"int32">;
  /** What the solid's helpers are given. */
  readonly keys: NDArray;
  readonly guide: NDArray<"int32">;
  readonly spacing: readonly number[];
  readonly closed: boolean;
}

type MeshThread = Thread & Bound<Solid & typeof CELL_HELPERS> & { CORNERS: number[][]; CASE_ROW: number };
type List = In<"int32">;

/** A cell's code has its case in the low byte, and above that a bit for each axis along which it owns a vertex. */
function classifyCells(
  k: MeshThread,
  volume: Volume,
  keys: In,
  cells: List,
  table: List,
  closed: Int,
  codes: Out<"int32">,
  vertexCounts: Out<"int32">,
  faceCounts: Out<"int32">,
): void {
  const [item] = k.index;
  let [owned, faces] = [0, 0];
  if (item < cells.length) {
    const origin = k.originOf(cells[item], volume.shape);
    const corners = k.CORNERS.map((corner) => k.add(origin, corner));
    const inside = corners.map((corner) => k.int32(k.encloses(k.heightAt(corner, item, volume, keys), keys)));
    const reaches = (corner: number): boolean =>
      closed !== 0 || (k.isWithin(origin, volume.shape) && k.isWithin(corners[corner], volume.shape));
    let code = 0;
    for (const corner of k.unroll(8)) code |= inside[corner] << corner;
    for (const axis of k.unroll(3)) if (inside[0] !== inside[4 >> axis] && reaches(4 >> axis)) owned |= 1 << axis;
    if (reaches(7)) faces = table[code * k.CASE_ROW];
    codes[item] = code | (owned << 8);
  }
  vertexCounts[item] = k.popcount(owned);
  faceCounts[item] = faces;
}

function placeVertices(
  k: MeshThread,
  volume: Volume,
  keys: In,
  cells: List,
  codes: List,
  vertexStarts: List,
  spacing: readonly number[],
  vertices: Out<"float32", 2>,
  normals: Out<"float32", 2>,
): void {
  const [item] = k.index;
  const code = codes[item];
  if (code >> 8 === 0) return;
  const isReal = (value: number): boolean => !k.isNaN(value) && Math.abs(value) < Infinity;
  const unitAlong = (axis: number): number[] => [0, 1, 2].map((other) => k.int32(other === axis));
  /** Central differences, and one-sided ones beside what is not known. */
  const slopesAt = (position: readonly number[], height: number): number[] =>
    [0, 1, 2].map((axis) => {
      const ahead = k.heightAt(k.add(position, unitAlong(axis)), item, volume, keys) - height;
      const behind = height - k.heightAt(k.subtract(position, unitAlong(axis)), item, volume, keys);
      if (isReal(ahead)) return isReal(behind) ? 0.5 * ahead + 0.5 * behind : ahead;
      return isReal(behind) ? behind : 0;
    });

  const sizes = spacing.map((size) => k.float32(size));
  const origin = k.originOf(cells[item], volume.shape);
  const near = k.heightAt(origin, item, volume, keys);
  const nearSlopes = slopesAt(origin, near);
  // A voxel that counts as inside for being low makes the heights rise outwards.
  const rising = k.encloses(1, keys) === ((code & 1) === 1) ? -1 : 1;
  let vertex = vertexStarts[item];
  for (let owned = code >> 8; owned !== 0; owned &= owned - 1) {
    const along = unitAlong(31 - Math.clz32(owned & -owned));
    const far = k.heightAt(k.add(origin, along), item, volume, keys);
    const isKnown = isReal(far - near) && far !== near;
    const share = isKnown ? Math.min(Math.abs(near / (near - far)), 1) : 0.5;
    const slopes = k.add(k.scale(nearSlopes, 1 - share), k.scale(slopesAt(k.add(origin, along), far), share));
    // On thin walls the central difference may vanish, or contradict the edge's own.
    const edgeSlope = isKnown ? far - near : rising;
    const descent = slopes.map((slope, axis) => {
      const own = slope * rising > 0 && isKnown ? slope : edgeSlope;
      return -(along[axis] === 1 ? own : isKnown ? slope : 0);
    });
    const steepest = Math.max(...descent.map((slope) => Math.abs(slope)));
    const finest = Math.min(...sizes);
    const normal = descent.map((slope, axis) => (slope / steepest) * (finest / sizes[axis]));
    const length = k.norm(normal);
    vertices.set(
      vertex,
      origin.map((at, axis) => (k.float32(at) + share * k.float32(along[axis])) * sizes[axis]),
    );
    normals.set(
      vertex,
      normal.map((part, axis) => (length > 0 && isReal(length) ? part / length : -rising * along[axis])),
    );
    vertex++;
  }
}

function connectVertices(
  k: MeshThread,
  shape: readonly number[],
  cells: List,
  guide: List,
  codes: List,
  vertexStarts: List,
  faceStarts: List,
  table: List,
  faces: Out<"int32">,
): void {
  const [item] = k.index;
  const [begin, end] = [3 * faceStarts[item], 3 * faceStarts[item + 1]];
  if (begin === end) return;
  const code = codes[item] & 255;
  const [, height, width] = k.cellGrid(shape.map((length) => k.int32(length)));

  const vertexOn = k.local("int32", 4 * 7);
  const crossesAt = (corner: number): boolean =>
    [4, 2, 1].some((step) => (((code >> corner) ^ (code >> (corner | step))) & 1) === 1);
  const takeVertices = (corner: number, owner: number): void => {
    const [first, owned] = [vertexStarts[owner], codes[owner] >> 8];
    for (const axis of k.unroll(3)) vertexOn[4 * corner + axis] = first + k.popcount(owned & ((1 << axis) - 1));
  };
  // Two cells that are neighbours along x are neighbours in the list too, so one search serves both.
  for (const corner of [0, 2, 4, 6]) {
    const [z, y] = k.CORNERS[corner];
    if (crossesAt(corner) || crossesAt(corner + 1)) {
      const cell = cells[item] + (z * height + y) * width;
      const found = corner === 0 ? item : k.seek(cell, item, cells, guide);
      takeVertices(corner, found);
      if (corner < 6 && crossesAt(corner + 1)) takeVertices(corner + 1, found + k.int32(cells[found] === cell));
    }
  }
  for (let place = begin; place < end; place++) faces[place] = vertexOn[table[code * k.CASE_ROW + 1 + place - begin]];
}

export interface CellMesh extends Mesh {
  /** Where each cell's vertices and faces start, and at the end their totals. */
  vertexStarts: NDArray<"int32">;
  faceStarts: NDArray<"int32">;
}

/** `helpers` are any that the solid's own call. */
export function mesherOf(solid: Solid, helpers = {}): (work: Workspace, surface: Surface) => Promise<CellMesh> {
  const options = { constants: { CORNERS, CASE_ROW }, helpers: { ...CELL_HELPERS, ...helpers, ...solid } };
  const classify = libraryKernel(classifyCells, options);
  const place = libraryKernel(placeVertices, options);
  const connect = libraryKernel(connectVertices, options);

  return async (work, { volume, cells, keys, guide, spacing, closed }) => {
    const table = work.upload(caseTable(), "int32");
    const [codes, vertexStarts, faceStarts] = [0, 1, 1].map((spare) => work.empty([cells.size + spare], "int32"));
    classify.launch(vertexStarts.shape, volume, keys, cells, table, Number(closed), codes, vertexStarts, faceStarts);
    const [vertexCount, faceCount] = await Promise.all([scanToTotal(vertexStarts), scanToTotal(faceStarts)]);

    // An open surface in a single slice would have vertices but no faces.
    const [vertices, normals] = [0, 1].map(() => work.empty([faceCount > 0 ? vertexCount : 0, 3], "float32"));
    const faces = work.empty([faceCount, 3], "int32");
    if (faceCount > 0) {
      place.launch(cells.shape, volume, keys, cells, codes, vertexStarts, spacing, vertices, normals);
      connect.launch(cells.shape, volume.shape, cells, guide, codes, vertexStarts, faceStarts, table, faces);
    }
    return { vertices, faces, normals, vertexStarts, faceStarts };
  };
}
