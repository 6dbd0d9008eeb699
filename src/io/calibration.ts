import { axisSpacing, type HostImage, spatialAxes } from "./host-image.js";

/** A voxel's extent along one axis, as a file states it. */
export interface Length {
  value: number | undefined;
  unit: string | undefined;
}

export type Calibration = Pick<HostImage, "spacing" | "unit">;

/** What formats that insist on a unit say when there is none. */
export const NO_UNIT = "pixel";

const PICOMETRES = new Map([
  ["pm", 1],
  ["Å", 1e2],
  ["nm", 1e3],
  ["µm", 1e6],
  ["mm", 1e9],
  ["cm", 1e10],
  ["in", 2.54e10],
  ["m", 1e12],
]);

const SPELLINGS: [RegExp, string][] = [
  [/^(\u212b|angstroms?)$/i, "Å"],
  [/^nanomet(er|re)s?$/i, "nm"],
  [/^([u\u03bc]m|microns?|micromet(er|re)s?)$/i, "µm"],
  [/^millimet(er|re)s?$/i, "mm"],
  [/^centimet(er|re)s?$/i, "cm"],
  [/^inch(es)?$/i, "in"],
  [/^met(er|re)s?$/i, "m"],
  [/^pixels?$/i, NO_UNIT],
];

/** The symbol of a unit, such as "µm" for "micron". Unknown units stay as they are. */
export function unitSymbol(unit: string): string {
  return SPELLINGS.find(([spelling]) => spelling.test(unit))?.[1] ?? unit;
}

/** NaN unless both units are known lengths, or are the same. */
export function convertLength({ value = NaN, unit }: Length, targetUnit: string | undefined): number {
  const [from, to] = [unitSymbol(unit || NO_UNIT), unitSymbol(targetUnit || NO_UNIT)];
  return from === to ? value : (value * (PICOMETRES.get(from) ?? NaN)) / (PICOMETRES.get(to) ?? NaN);
}

/** The spacing of an image in the unit of its x axis. There is none unless every spatial axis has a usable length. */
export function calibrate(axes: string, lengths: Record<string, Length>): Calibration {
  const stated = lengths.X.unit;
  const unit = stated && unitSymbol(stated) !== NO_UNIT ? stated : undefined;
  const spacing = spatialAxes(axes).map((axis) => convertLength(lengths[axis], unit));
  const usable = spacing.every((value) => value > 0 && Number.isFinite(value));
  const informative = unit !== undefined || spacing.some((value) => value !== 1);
  return usable && informative ? { spacing, unit } : { spacing: undefined, unit: undefined };
}

/** The inverse of `calibrate`. */
export function lengthsOf(image: Calibration & Pick<HostImage, "axes">): Record<string, Length> {
  return Object.fromEntries([..."ZYX"].map((axis) => [axis, { value: axisSpacing(image, axis), unit: image.unit }]));
}

/** Says why a stack has no spacing although its pixels have a size. */
export function noteMissingDepth(axes: string, lengths: Record<string, Length>): string[] {
  const { spacing, unit } = calibrate("YX", lengths);
  if (!spacing || calibrate(axes, lengths).spacing) return [];
  const size = `${spacing.map((value) => Number(value.toPrecision(6))).join(" by ")}${unit ? ` ${unit}` : ""}`;
  return [`Its pixels are ${size}, but it states no distance between slices, so it has no spacing.`];
}
