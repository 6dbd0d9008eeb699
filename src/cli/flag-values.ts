/** Parsers for the values of flags. */
import { InvalidArgumentError } from "commander";
import { parseBytes } from "../blocks/plan/bytes.js";

export function parseName(text: string): string {
  return text.trim() === "" ? refuse("not be empty") : text;
}

/** One name, or several with commas between them. */
export function parseNames(text: string): string {
  return parseName(text)
    .split(",")
    .every((name) => name.trim() !== "")
    ? text
    : refuse("have a name on each side of a comma");
}

export function parseDistance(text: string): number {
  const value = toNumber(text);
  return value >= 0 ? value : refuse("be a number of 0 or more");
}

export function parsePositive(text: string): number {
  const value = toNumber(text);
  return value > 0 ? value : refuse("be a number above 0");
}

export function parseIndex(text: string): number {
  const value = toNumber(text);
  return Number.isInteger(value) && value >= 0 ? value : refuse("be a whole number, counted from 0");
}

export function parseWholeFrom(least: number): (text: string) => number {
  return (text) => {
    const value = toNumber(text);
    return Number.isInteger(value) && value >= least && value < 2 ** 31
      ? value
      : refuse(`be a whole number of ${least} or more`);
  };
}

export function parsePosition(text: string): number[] {
  const values = text.split(",").map(toNumber);
  return values.length === 3 && !values.some(Number.isNaN) ? values : refuse("be three numbers: x,y,z");
}

export function parseDistances(text: string): number | number[] {
  return parsePerAxis(text, "a number of 0 or more", (value) => value >= 0);
}

export function parseLengths(text: string): number | number[] {
  return parsePerAxis(text, "a number above 0", (value) => value > 0);
}

export function parseSizes(text: string): number | number[] {
  return parsePerAxis(
    text.replace(/[x×]/gi, ","),
    "a whole number above 0",
    (value) => Number.isSafeInteger(value) && value > 0,
  );
}

/** One number for all axes, or a list with one for each. */
function parsePerAxis(text: string, kind: string, holds: (value: number) => boolean): number | number[] {
  const values = text.split(",").map(toNumber);
  if (values.length > 3 || !values.every(holds)) refuse(`be ${kind}, or one for each axis: z,y,x, or y,x in 2D`);
  return values.length === 1 ? values[0] : values;
}

export function parseUnit(text: string): string {
  return /\p{Cc}/u.test(text) ? refuse("be printable text") : parseName(text);
}

export function parseMemory(text: string): number {
  const bytes = /[kmgt]/i.test(text) ? parseBytes(text) : Number.NaN;
  return bytes >= 1 ? bytes : refuse("be a size with its unit, such as 512M or 2G");
}

export function parseShape(text: string): number[] {
  const lengths = text.split(/[,x×]/i);
  if (lengths.every((length) => /^\s*0*[1-9]\d{0,14}\s*$/.test(length))) return lengths.map(Number);
  return refuse("be whole numbers above 0, the slowest axis first: z,y,x");
}

export function parseRadii(text: string): number | number[] {
  const radii = parseDistances(text);
  return Math.max(...[radii].flat()) >= 1 ? radii : refuse("be 1 or more along some axis");
}

export function parseLevel(text: string): number | "otsu" {
  const value = toNumber(text);
  return text.toLowerCase() === "otsu" ? "otsu" : Number.isNaN(value) ? refuse("be a number or otsu") : value;
}

export function parseThreshold(text: string): number | "otsu" | "auto" {
  const name = text.toLowerCase();
  if (name === "otsu" || name === "auto") return name;
  const value = toNumber(text);
  return Number.isNaN(value) ? refuse("be a number, otsu or auto") : value;
}

/** NaN unless `text` is a finite decimal number. `Number` alone takes "" for 0, and "0x10" for 16. */
function toNumber(text: string): number {
  const value = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(value) ? value : Number.NaN;
}

export function refuse(demand: string): never {
  throw new InvalidArgumentError(`It must ${demand}.`);
}
