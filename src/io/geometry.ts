/** Points and meshes as the encoders take them: checked, and as columns in x, y, z order. */

import { type DType, dtypeOf, isBigInteger, isFloat, type TypedArray } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { isSpacing } from "./arguments.js";
import { type Column, columnOf, type NumberArray } from "./columns.js";

export type Attributes = Readonly<Record<string, TypedArray>>;

/** How positions are laid out in memory. Files always get x, y and z. */
export interface Layout {
  /**
   * The columns of the positions. Default "xyz". What `voxkiln/image` gives is "zyx", or "yx" for 2D images, which
   * gets a z of 0. Triangles keep their order of corners, so those of `marchingCubes` face outwards in the file.
   */
  axes?: "xyz" | "zyx" | "yx";
  /** Multiplies the positions: a number for each column, in the order of `axes`. */
  spacing?: readonly number[] | undefined;
}

export interface Geometry {
  readonly count: number;
  /** x, y and z come first. */
  readonly columns: readonly Column[];
}

export class GeometryChecker {
  readonly #operation: string;
  readonly #axes: string;
  readonly #spacing: readonly number[] | undefined;

  constructor(operation: string, { axes = "xyz", spacing }: Layout) {
    this.#operation = operation;
    if (!["xyz", "zyx", "yx"].includes(axes)) this.refuse("axes", '"xyz", "zyx" or "yx"', describeValue(axes));
    if (spacing !== undefined && !isSpacing(spacing, axes.length))
      this.refuse("spacing", `a positive number for each of ${[...axes].join(", ")}`, describeValue(spacing));
    this.#axes = axes;
    this.#spacing = spacing && [...spacing];
  }

  refuse(argument: string, expected: string, received: string, remedy?: string): never {
    throw new ArgumentError(this.#operation, { argument, expected, received, remedy });
  }

  /** Positions are float32, unless they are float64 or integers that float32 cannot hold. */
  points(argument: string, positions: TypedArray): Geometry {
    const width = this.#axes.length;
    const { values, dtype: given } = this.#rows(argument, positions, width);
    const isWide = isFloat(given) ? given === "float64" : someOutside(values, -(2 ** 24), 2 ** 24) !== undefined;
    const columns = [..."xyz"].map((name): Column => {
      const place = this.#axes.indexOf(name);
      const size = this.#spacing?.[place] ?? 1;
      const column = new (isWide ? Float64Array : Float32Array)(values.length / width);
      if (place >= 0) for (let row = 0; row < column.length; row++) column[row] = values[width * row + place] * size;
      return columnOf(name, column);
    });
    return { count: values.length / width, columns };
  }

  /** Stretching a surface tilts its normals the other way. */
  normals(normals: TypedArray, count: number): Column[] {
    const width = this.#axes.length;
    const { values } = this.#rows("normals", normals, width, count);
    const spacing = this.#spacing;
    const partAt = (row: number, place: number): number =>
      place < 0 ? 0 : values[width * row + place] / (spacing?.[place] ?? 1);
    const places = [..."xyz"].map((name) => this.#axes.indexOf(name));
    const lengthAt = (row: number): number =>
      (spacing && Math.hypot(...places.map((place) => partAt(row, place)))) || 1;
    return places.map((place, axis) =>
      columnOf(
        `n${"xyz"[axis]}`,
        new Float32Array(count).map((_, row) => partAt(row, place) / lengthAt(row)),
      ),
    );
  }

  /** Indices of `count` vertices, a multiple of `corners` of them. */
  faces(faces: TypedArray, count: number, corners = 3): NumberArray {
    const { values, dtype } = this.#rows("faces", faces, corners);
    if (isFloat(dtype)) this.refuse("faces", "an array of integers", describeValue(faces));
    const stray = someOutside(values, 0, count - 1);
    if (stray !== undefined) this.refuse("faces", `indices of the ${count} vertices`, `one of ${stray}`);
    return values;
  }

  withAttributes({ count, columns }: Geometry, attributes: Attributes = {}): Geometry {
    const added = this.entries("attributes", attributes).map(([name, values]) => {
      if (name === "" || columns.some((column) => column.name === name))
        this.refuse("attributes", "named, and not after a coordinate", describeValue(name));
      return this.column(`attributes.${name}`, name, values, count);
    });
    return { count, columns: [...columns, ...added] };
  }

  entries<T>(argument: string, members: Readonly<Record<string, T>>): [string, T][] {
    if (typeof members !== "object" || members === null || Symbol.iterator in members)
      this.refuse(argument, "an object with members by name", describeValue(members));
    return Object.entries(members);
  }

  column(argument: string, name: string, values: TypedArray, count: number): Column {
    if (!dtypeOf(values)) this.refuse(argument, "a typed array on the host", describeValue(values));
    const width = values.length === count ? 1 : values.length / count;
    if (!Number.isInteger(width) || width === 0)
      this.refuse(argument, `${count} values long, or a multiple of that`, `${values.length} long`);
    return columnOf(name, values, width);
  }

  #rows(argument: string, data: TypedArray, width: number, count?: number): { values: NumberArray; dtype: DType } {
    const dtype = dtypeOf(data);
    if (!dtype || isBigInteger(dtype))
      this.refuse(argument, "a typed array on the host, of floats or of integers up to 32 bits", describeValue(data));
    if (count === undefined ? data.length % width !== 0 : data.length !== count * width)
      this.refuse(
        argument,
        `${count === undefined ? `a multiple of ${width}` : count * width} values long`,
        `${data.length} long`,
      );
    return { values: data as NumberArray, dtype };
  }
}

function someOutside(values: NumberArray, least: number, greatest: number): number | undefined {
  for (let place = 0; place < values.length; place++)
    if (values[place] < least || values[place] > greatest) return values[place];
  return undefined;
}
