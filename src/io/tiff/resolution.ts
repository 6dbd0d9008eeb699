// The resolution tags: pixels per unit along x and y.
import type { Length } from "../calibration.js";
import type { Directory } from "./directory.js";
import { ResolutionUnit } from "./tags.js";

// What programs write for screens and printers when they know nothing about the specimen.
const NOMINAL_DPI = [1, 72, 75, 96, 100, 120, 144, 150, 180, 200, 240, 300, 350, 360, 400, 600, 1200];
const MAX_TERM = 2 ** 32 - 1;

async function pixelSize(directory: Directory, name: "XResolution" | "YResolution"): Promise<number | undefined> {
  const [pixels, units] = (await directory.fraction(name)) ?? [0, 0];
  return pixels > 0 && units > 0 ? units / pixels : undefined;
}

function isNominal(size: number, unit: "cm" | "inch"): boolean {
  const dpi = (unit === "cm" ? 2.54 : 1) / size;
  return size === 1 || NOMINAL_DPI.some((nominal) => Math.abs(dpi - nominal) < 0.05);
}

/** The pixel size. A unit that the description states takes the place of the tags' own. */
export async function readResolution(directory: Directory, statedUnit?: string): Promise<Record<"Y" | "X", Length>> {
  const x = await pixelSize(directory, "XResolution");
  const y = (await pixelSize(directory, "YResolution")) ?? x;
  const code = await directory.integer("ResolutionUnit", ResolutionUnit.Inch);
  if (statedUnit || (code !== ResolutionUnit.Inch && code !== ResolutionUnit.Centimetre)) {
    return { Y: { value: y, unit: statedUnit }, X: { value: x, unit: statedUnit } };
  }
  const unit = code === ResolutionUnit.Inch ? "inch" : "cm";
  const unknown = { value: undefined, unit: undefined };
  if (x === undefined || isNominal(x, unit)) return { Y: unknown, X: unknown };
  return { Y: { value: y, unit }, X: { value: x, unit } };
}

/** Pixels and units, each of 32 bits, for a pixel size; undefined if no such pair is accurate to nine digits. */
export function resolutionFraction(size: number): [number, number] | undefined {
  // The convergents of a continued fraction are the best approximations with small terms.
  let [units, pixels, earlierUnits, earlierPixels] = [1, 0, 0, 1];
  for (let rest = size; units / pixels !== size; rest = 1 / (rest - Math.floor(rest))) {
    const nextUnits = Math.floor(rest) * units + earlierUnits;
    const nextPixels = Math.floor(rest) * pixels + earlierPixels;
    if (!(nextUnits <= MAX_TERM && nextPixels <= MAX_TERM)) break;
    [units, pixels, earlierUnits, earlierPixels] = [nextUnits, nextPixels, units, pixels];
  }
  return Math.abs(units / pixels - size) <= 1e-9 * size ? [pixels, units] : undefined;
}
