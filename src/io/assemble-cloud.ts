import { COORDINATES, standardNames } from "./column-names.js";
import { type Column, interleave, joinColumns, numbersOf } from "./columns.js";
import { FormatError, listNames } from "./format-error.js";
import type { PointCloud, PointHeader } from "./point-cloud.js";

const HELD_BY_FLOAT32 = ["float32", "int8", "uint8", "int16", "uint16"];

/** The last step of every reader: finds the positions among the columns, and makes attributes of the others. */
export function assembleCloud(stored: readonly Column[], header: PointHeader = {}): PointCloud {
  const columns = joinColumns(stored);
  const names = standardNames(columns.map(({ name }) => name));
  const coordinates = COORDINATES.map((name) => columns[names.indexOf(name)]);
  if (!coordinates.every((column) => column?.width === 1)) {
    throw new FormatError(`its points need an x, a y and a z, but have ${listNames(names)}.`);
  }
  const dtype = coordinates.every(({ dtype }) => HELD_BY_FLOAT32.includes(dtype)) ? "float32" : "float64";
  const positions = interleave(
    coordinates.map(({ values }) => numbersOf(values)),
    dtype,
  );
  const attributes = columns.flatMap((column, place) =>
    coordinates.includes(column) ? [] : [[names[place], column.values]],
  );
  const stated = Object.entries(header).filter(([, value]) => value !== undefined && value.length !== 0);
  return {
    positions,
    count: positions.length / 3,
    attributes: Object.fromEntries(attributes),
    ...(stated.length > 0 && { header: Object.fromEntries(stated) }),
  };
}
