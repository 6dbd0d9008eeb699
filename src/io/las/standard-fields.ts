/** Puts attributes into the standard fields of a LAS point format. */
import { type DType, integerRange, isFloat, type TypedArray } from "../../dtype.js";
import { COLOURS, looseSpelling } from "../column-names.js";
import { areWholeWithin, type Column, columnOf, convertValues, numbersOf } from "../columns.js";
import { allocate } from "../stored-image.js";
import { BYTE_TO_WORD, EXACT_PREFIX } from "./own-marks.js";
import type { LasField } from "./point-formats.js";

const GREATEST_WORD = 65535;
/** 0 is not valid for these. */
const ONE_BY_DEFAULT = ["return_number", "number_of_returns"];

export class FieldFiller {
  /** The attributes that no field has taken, or has taken only roughly. */
  readonly rest: Column[];
  readonly hasByteColours: boolean;
  readonly countByReturn: number[] = Array(15).fill(0);
  readonly #missing: Uint8Array;
  readonly #colourGain: number;

  constructor(attributes: readonly Column[], missing: Uint8Array) {
    this.rest = [...attributes];
    this.#missing = missing;
    const colours = attributes.filter(({ name, width }) => COLOURS.includes(name) && width === 1);
    const allUpTo = (greatest: number): boolean =>
      colours.every(({ values }) => !numbersOf(values).some((value) => value > greatest));
    const isWord = colours.some(({ dtype }) => dtype === "uint16");
    this.hasByteColours = colours.length === 3 && colours.every(({ dtype }) => dtype === "uint8");
    const isUnit = colours.every(({ dtype }) => isFloat(dtype)) && allUpTo(1);
    this.#colourGain = isUnit ? GREATEST_WORD : !isWord && allUpTo(255) ? BYTE_TO_WORD : 1;
  }

  fill({ name, dtype, bits }: LasField): Column {
    if (!bits) return columnOf(name, this.#take(name, dtype));
    const bytes = new Uint8Array(this.#missing.length);
    let shift = 0;
    for (const [part, size] of bits) {
      const values = this.#take(part, "uint8", 2 ** size - 1) as Uint8Array;
      for (let row = 0; row < bytes.length; row++) bytes[row] |= values[row] << shift;
      if (part === "withheld") for (let row = 0; row < bytes.length; row++) bytes[row] |= this.#missing[row] << shift;
      if (part === "return_number") for (const number of values) if (number > 0) this.countByReturn[number - 1]++;
      shift += size;
    }
    return columnOf(name, bytes);
  }

  #take(name: string, dtype: DType, limit?: number): TypedArray {
    // PDAL's ReturnNumber is laspy's return_number.
    const [place = -1] = [(other: string) => other, looseSpelling]
      .map((spell) => this.rest.findIndex((column) => column.width === 1 && spell(column.name) === spell(name)))
      .filter((found) => found >= 0);
    if (place < 0)
      return ONE_BY_DEFAULT.includes(name)
        ? new Uint8Array(this.#missing.length).fill(1)
        : allocate(dtype, this.#missing.length);

    const [column] = this.rest.splice(place, 1);
    const { values, isExact } = this.#fit(column, name, dtype, limit);
    if (!isExact) this.rest.push({ ...column, name: EXACT_PREFIX + name });
    return values;
  }

  #fit(column: Column, name: string, dtype: DType, limit?: number): { values: TypedArray; isExact: boolean } {
    if (column.dtype === dtype && limit === undefined) return { values: column.values, isExact: true };
    const given = numbersOf(column.values);
    if (isFloat(dtype)) {
      const values = convertValues(given, dtype);
      return { values, isExact: values.every((value, row) => Object.is(value, given[row])) && given === column.values };
    }
    const [least, greatest] = limit === undefined ? integerRange(dtype).map(Number) : [0, limit];
    const isUnitIntensity = name === "intensity" && isFloat(column.dtype) && !given.some((value) => value > 1);
    const gain = COLOURS.includes(name) ? this.#colourGain : isUnitIntensity ? GREATEST_WORD : 1;
    const isExact = (gain === 1 || (this.hasByteColours && !isUnitIntensity)) && areWholeWithin(given, least, greatest);
    const values = allocate(dtype, given.length);
    for (let row = 0; row < given.length; row++) {
      const value = Math.min(Math.max(Math.round(given[row] * gain), least), greatest) || 0;
      values[row] = dtype === "uint64" ? BigInt(value) : value;
    }
    return { values, isExact };
  }
}
