/** What the columns after x, y and z mean where a text file or an array does not say. */
import { COLOURS, COORDINATES, NORMALS } from "./column-names.js";
import { areWholeWithin, type Column, convertValues, type NumberArray, numbersOf } from "./columns.js";

/** Normals are printed with as few as two decimals. */
const UNIT_TOLERANCE = 0.03;

/** A column that cannot be told is named by its number: "column_4". PTS files have the intensity before the colour. */
export function nameByContent(columns: readonly Column[], isPts = false): Column[] {
  const values = columns.map((column) => numbersOf(column.values));
  const isByte = (place: number): boolean => place < values.length && areWholeWithin(values[place], 0, 255);
  const names = [...COORDINATES];
  if (values.length === 4 || (isPts && [7, 10].includes(values.length))) names.push("intensity");
  while (names.length < values.length) {
    const place = names.length;
    if (!names.includes("nx") && areNormals(values.slice(place, place + 3))) {
      names.push(...NORMALS);
    } else if (!names.includes("red") && [place, place + 1, place + 2].every(isByte)) {
      const isLonger = isByte(place + 3) && !areNormals(values.slice(place + 3, place + 6));
      if (!isLonger) names.push(...COLOURS);
      else if (values[place + 3].every((value) => value === 255)) names.push(...COLOURS, "alpha");
      // Four bytes in a row may as well be an intensity and a colour as a colour and a class.
      else
        while (isByte(names.length) && !areNormals(values.slice(names.length, names.length + 3)))
          names.push(`column_${names.length + 1}`);
    } else {
      names.push(`column_${place + 1}`);
    }
  }
  return columns.map((column, place) => {
    const name = names[place];
    return [...COLOURS, "alpha"].includes(name)
      ? { name, dtype: "uint8", width: 1, values: convertValues(column.values, "uint8") }
      : { ...column, name };
  });
}

/** Zeros and NaN stand for a normal that is missing. */
function areNormals(parts: readonly NumberArray[]): boolean {
  if (parts.length < 3) return false;
  const [x, y, z] = parts;
  let found = false;
  for (let row = 0; row < x.length; row++) {
    const squared = x[row] ** 2 + y[row] ** 2 + z[row] ** 2;
    if (!(squared > 0)) continue;
    if (Math.abs(squared - 1) > UNIT_TOLERANCE) return false;
    found = true;
  }
  return found;
}
