import type { TypedArray } from "../dtype.js";

/** Points in ordinary memory, with what their file says about them. */
export interface PointCloud {
  /** x, y and z of each point in turn. float64 unless float32 holds all that the file states. */
  positions: Float32Array | Float64Array;
  /** How many points there are. */
  count: number;
  /** By name, one value for each point in turn, or the same number of values for each. */
  attributes: Record<string, TypedArray>;
  /** Refers to points by index, so leave it out after removing or reordering any. */
  faces?: Faces;
  /** A PLY file's other elements by name, such as edges. They too may refer to points by index. */
  elements?: Record<string, PlyElement>;
  /** Stays valid when points are moved or removed. */
  header?: PointHeader;
}

/** Polygons: the corners of face i are `indices` from `offsets[i]` up to `offsets[i + 1]`. */
export interface Faces {
  indices: Int32Array;
  offsets: Int32Array;
  /** A value or a list for each face, by name. */
  properties?: PlyElement["properties"];
}

export interface PlyElement {
  count: number;
  properties: Record<string, TypedArray | PlyLists>;
}

/** List i is `values` from `offsets[i]` up to `offsets[i + 1]`. */
export interface PlyLists {
  values: TypedArray;
  offsets: Int32Array;
}

export interface PointHeader {
  comments?: string[];
  /** PLY's `obj_info` lines. */
  objectInfo?: string[];
  /** The sensor's position, then its orientation as a quaternion w, x, y, z. */
  viewpoint?: number[];
  /** The grid of an organised cloud. It is written only while it has as many cells as there are points. */
  width?: number;
  height?: number;
  /** The texts of each column of text, by name. The attribute of that name holds indices into them. */
  texts?: Record<string, string[]>;
  las?: LasHeader;
}

export interface LasHeader {
  /** "1.0" to "1.4". */
  version?: string;
  pointFormat?: number;
  /** For x, y and z: a position is a 32-bit integer times `scale`, plus `offset`. */
  scale?: number[];
  offset?: number[];
  /** The variable-length records, which hold the coordinate system. */
  records?: LasRecord[];
  globalEncoding?: number;
  fileSourceId?: number;
  /** 16 bytes. */
  projectId?: Uint8Array;
  systemIdentifier?: string;
  /** The day of the year, from 1, and the year. */
  created?: [day: number, year: number];
}

export interface LasRecord {
  userId: string;
  recordId: number;
  description: string;
  data: Uint8Array;
  /** Whether it follows the points. */
  extended?: boolean;
}
