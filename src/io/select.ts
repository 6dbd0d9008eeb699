/** Narrows an image to one channel, time point or region, without reading anything. */
import { ArgumentError, describeValue } from "../errors.js";
import { headerOf, type StoredImage } from "./stored-image.js";

export interface Selection {
  /** Only this channel, counted from 0. Its axis is dropped: C, or S if there is no C. */
  channel?: number;
  /** Only this time point, counted from 0. The T axis is dropped. */
  time?: number;
}

export const SELECTION_OPTIONS = ["channel", "time"];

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

/** `name` is what errors call the image. */
export function select(operation: string, stored: StoredImage, name: string, selection: Selection): StoredImage {
  const pick = (image: StoredImage, argument: keyof Selection, letter: string, noun: string): StoredImage => {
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
  return pick(pick(stored, "time", "T", "time point"), "channel", channelAxisOf(stored), "channel");
}
