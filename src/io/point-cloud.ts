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
  /** The points at the corners, face after face. */
  indices: Int32Array;
  /** Where each face starts, and then where the last one ends. */
  offsets: Int32Array;
  /** A value or a list for each face, by name. */
  properties?: PlyElement["properties"];
}

/** A table of a PLY file beside its points and faces. */
export interface PlyElement {
  /** How many rows it has. */
  count: number;
  /** A value or a list for each row, by name. */
  properties: Record<string, TypedArray | PlyLists>;
}

/** List i is `values` from `offsets[i]` up to `offsets[i + 1]`. */
export interface PlyLists {
  /** Those of all lists, end to end. */
  values: TypedArray;
  /** Where each list starts, and then where the last one ends. */
  offsets: Int32Array;
}

/** What a file says about its points as a whole. */
export interface PointHeader {
  /** The comments at the start of the file, without their marks. */
  comments?: string[];
  /** PLY's `obj_info` lines. */
  objectInfo?: string[];
  /** The sensor's position, then its orientation as a quaternion w, x, y, z. */
  viewpoint?: number[];
  /** The columns of an organised cloud's grid. That is written only while it has as many cells as there are points. */
  width?: number;
  /** The rows of that grid. */
  height?: number;
  /** The texts of each column of text, by name. The attribute of that name holds indices into them. */
  texts?: Record<string, string[]>;
  /** What only LAS and LAZ files have. */
  las?: LasHeader;
}

/** The header of a LAS file. The writer fills in whatever is left out. */
export interface LasHeader {
  /** "1.0" to "1.4". */
  version?: string;
  /** 0 to 10, which decides the standard fields of a point. */
  pointFormat?: number;
  /** For x, y and z: a position is a 32-bit integer times `scale`, plus `offset`. */
  scale?: number[];
  /** For x, y and z: the position that is stored as 0. */
  offset?: number[];
  /** The variable-length records, which hold the coordinate system. */
  records?: LasRecord[];
  /** Flags, such as for the kind of GPS time and of coordinate system. */
  globalEncoding?: number;
  /** 0 to 65535, such as the number of a flight line. */
  fileSourceId?: number;
  /** 16 bytes. */
  projectId?: Uint8Array;
  /** The scanner or the operation that made the points, in up to 32 bytes. */
  systemIdentifier?: string;
  /** The day of the year, from 1, and the year. */
  created?: [day: number, year: number];
}

/** A variable-length record of a LAS file. */
export interface LasRecord {
  /** Who defined it, in up to 16 bytes, such as "LASF_Projection". */
  userId: string;
  /** Its kind among the records of that user, 0 to 65535. */
  recordId: number;
  /** Free text of up to 32 bytes. */
  description: string;
  /** Its content. */
  data: Uint8Array;
  /** Whether it follows the points. */
  extended?: boolean;
}
