import { type DType, itemSize } from "../../dtype.js";
import type { Geometry } from "../geometry.js";
import { encodeRecords } from "../records.js";

type Store = (view: DataView, offset: number, value: number) => void;

/** The names of the first PLY paper, which every reader knows. */
const TYPES: Partial<Record<DType, [name: string, store: Store]>> = {
  int8: ["char", (view, offset, value) => view.setInt8(offset, value)],
  uint8: ["uchar", (view, offset, value) => view.setUint8(offset, value)],
  int16: ["short", (view, offset, value) => view.setInt16(offset, value, true)],
  uint16: ["ushort", (view, offset, value) => view.setUint16(offset, value, true)],
  int32: ["int", (view, offset, value) => view.setInt32(offset, value, true)],
  uint32: ["uint", (view, offset, value) => view.setUint32(offset, value, true)],
  float32: ["float", (view, offset, value) => view.setFloat32(offset, value, true)],
  float64: ["double", (view, offset, value) => view.setFloat64(offset, value, true)],
};

/** The number of corners, then their indices. */
const FACE_BYTES = 13;

/** The pieces of a binary, little-endian PLY file. */
export function* encodePly({ count, columns, faces }: Geometry): Generator<Uint8Array> {
  const types = columns.map(({ dtype }) => TYPES[dtype] as [string, Store]);
  const header = [
    "ply",
    "format binary_little_endian 1.0",
    `element vertex ${count}`,
    ...columns.map(({ name }, place) => `property ${types[place][0]} ${name}`),
    ...(faces ? [`element face ${faces.length / 3}`, "property list uchar int vertex_indices"] : []),
    "end_header\n",
  ];
  yield new TextEncoder().encode(header.join("\n"));

  const size = columns.reduce((sum, { dtype }) => sum + itemSize(dtype), 0);
  yield* encodeRecords(count, size, (view, first, end) => {
    let offset = 0;
    for (const [place, { dtype, at }] of columns.entries()) {
      const [, store] = types[place];
      for (let row = first; row < end; row++) store(view, (row - first) * size + offset, at(row));
      offset += itemSize(dtype);
    }
  });

  if (!faces) return;
  yield* encodeRecords(faces.length / 3, FACE_BYTES, (view, first, end) => {
    for (let face = first, offset = 0; face < end; face++, offset += FACE_BYTES) {
      view.setUint8(offset, 3);
      for (let corner = 0; corner < 3; corner++) view.setInt32(offset + 1 + 4 * corner, faces[3 * face + corner], true);
    }
  });
}
