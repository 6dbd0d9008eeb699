/** Narrows an image to one channel, time point or region, without reading anything. */
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape } from "../shape.js";
import { checkOptionNames } from "./arguments.js";
import type { Box } from "./boxes.js";
import { headerOf, type StoredImage } from "./stored-image.js";

export interface Selection {
  /** Only this channel, counted from 0. Its axis is dropped: C, or S if there is no C. */
  channel?: number;
  /** Only this time point, counted from 0. The T axis is dropped. */
  time?: number;
  /** Only these indices, from the first up to but not including the second, such as `{ z: [10, 20] }`. Axes are kept. */
  region?: Partial<Record<"t" | "c" | "z" | "y" | "x", readonly [start: number, end: number]>>;
}

export const SELECTION_OPTIONS = ["channel", "time", "region"];

export function channelAxisOf({ axes }: Pick<StoredImage, "axes">): string {
  return axes.includes("C") ? "C" : "S";
}

/** The values at one index of an axis, less that axis. */
export function atIndex(stored: StoredImage, axis: number, index: number): StoredImage {
  return {
    ...headerOf(stored),
    shape: stored.shape.toSpliced(axis, 1),
    axes: [...stored.axes].toSpliced(axis, 1).join(""),
    chunkShape: stored.chunkShape.toSpliced(axis, 1),
    readBox: ({ start, shape }, target) =>
      stored.readBox({ start: start.toSpliced(axis, 0, index), shape: shape.toSpliced(axis, 0, 1) }, target),
  };
}

/** The values within a box, which the caller has checked. */
export function cropped(stored: StoredImage, { start: origin, shape: lengths }: Box): StoredImage {
  return {
    ...headerOf(stored),
    shape: [...lengths],
    chunkShape: stored.chunkShape.map((length, axis) => Math.max(Math.min(length, lengths[axis]), 1)),
    readBox: ({ start, shape }, target) =>
      stored.readBox({ start: start.map((first, axis) => first + origin[axis]), shape }, target),
  };
}

function withinRegion(operation: string, stored: StoredImage, name: string, region: Selection["region"]): StoredImage {
  if (region === undefined) return stored;
  checkOptionNames(operation, region, [..."tczyx"], "region");
  const [start, shape] = [stored.shape.map(() => 0), [...stored.shape]];
  for (const [letter, range] of Object.entries(region)) {
    if (range === undefined) continue;
    const axis = stored.axes.indexOf(letter === "c" ? channelAxisOf(stored) : letter.toUpperCase());
    const length = stored.shape[axis] ?? 1;
    const isPair = Array.isArray(range) && range.length === 2 && range.every(Number.isInteger);
    if (!isPair || range[0] < 0 || range[0] >= range[1] || range[1] > length) {
      throw new ArgumentError(operation, {
        argument: `region.${letter}`,
        expected: `[start, end] in whole numbers, with 0 <= start < end <= ${length}`,
        received: describeValue(range),
        remedy: `${name} has the axes ${stored.axes} and the shape ${describeShape(stored.shape)}.`,
      });
    }
    if (axis >= 0) [start[axis], shape[axis]] = [range[0], range[1] - range[0]];
  }
  return cropped(stored, { start, shape });
}

/** `name` is what errors call the image. */
export function select(operation: string, stored: StoredImage, name: string, selection: Selection): StoredImage {
  const pick = (image: StoredImage, argument: "channel" | "time", letter: string, noun: string): StoredImage => {
    const index = selection[argument];
    if (index === undefined) return image;
    const axis = image.axes.indexOf(letter);
    const count = image.shape[axis] ?? 1;
    if (!Number.isInteger(index))
      throw new ArgumentError(operation, { argument, expected: "a whole number", received: describeValue(index) });
    if (index >= 0 && index < count) return axis < 0 ? image : atIndex(image, axis, index);
    throw new ArgumentError(operation, {
      argument,
      expected: count === 1 ? "0" : `from 0 to ${count - 1}`,
      received: String(index),
      remedy: `${name} has ${count} ${noun}${count === 1 ? "" : "s"}.`,
    });
  };
  const picked = pick(pick(stored, "time", "T", "time point"), "channel", channelAxisOf(stored), "channel");
  return withinRegion(operation, picked, name, selection.region);
}
