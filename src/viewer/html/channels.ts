/** From an image of any axes to the 2D or 3D volumes that become layers. */
import { isComplex } from "../../dtype.js";
import { FileError } from "../../errors.js";
import { axisLength, axisSpacing, spatialAxes } from "../../io/host-image.js";
import { atIndex, select } from "../../io/select.js";
import type { StoredImage } from "../../io/stored-image.js";
import { describeShape, sizeOf } from "../../shape.js";
import type { Content, Volume } from "./content.js";
import { check, type ImageOptions } from "./sources.js";

export interface Choice extends ImageOptions {
  readonly kind: Volume["kind"];
  readonly name: string;
  readonly time?: number;
  /** The only channel that is visible at first. */
  readonly channel?: number;
}

const RGB = ["red", "green", "blue"] as const;
/** More channels than this add up to white. */
const MOST_VISIBLE_CHANNELS = 4;

/** x, y and z, where an axis that is missing has the length 1. */
export function spatialSize(stored: Pick<StoredImage, "shape" | "axes">): number[] {
  return [..."XYZ"].map((axis) => axisLength(stored, axis));
}

export function addVolumes(content: Content, stored: StoredImage, choice: Choice): void {
  const { name, spacing = stored.spacing, unit = stored.unit, time, channel: chosen, ...look } = choice;
  if (sizeOf(stored.shape) === 0 || !stored.axes.includes("X") || isComplex(stored.dtype)) {
    const found = `${stored.dtype} of shape ${describeShape(stored.shape)}`;
    throw new FileError(
      "view",
      name,
      `an image of real numbers with at least one voxel is needed, but this is ${found}.`,
    );
  }
  const axes = spatialAxes(stored.axes);
  const areLengths = Array.isArray(spacing) && spacing.every((length) => Number.isFinite(length) && length > 0);
  const expected = `a positive number for each of ${axes.join(", ")}`;
  check(spacing === undefined || (areLengths && spacing.length === axes.length), "spacing", expected, spacing);
  const lengthAlong = (axis: string) => axisSpacing({ axes: stored.axes, spacing: spacing && [...spacing] }, axis);
  const geometry = {
    size: spatialSize(stored),
    spacing: spacing && [..."XYZ"].map((axis) => lengthAlong(axis) ?? spacing[spacing.length - 1]),
    unit: spacing && unit,
  };

  const moment = atOneTime(content, stored, name, time);
  const channels = splitAlong("C", { stored: moment, name }).flatMap((part) => splitAlong("S", part));
  for (const [place, channel] of channels.entries()) {
    const isShown = chosen === undefined ? place < MOST_VISIBLE_CHANNELS && !channel.isAlpha : place === chosen;
    content.volumes.push({
      ...look,
      ...geometry,
      name: channel.name,
      stored: channel.stored,
      visible: look.visible ?? isShown,
      colormap: look.colormap ?? (place === chosen ? "gray" : channel.colormap),
      // A photograph's colours are right only if its channels share their limits.
      contrastLimits: look.contrastLimits ?? (channel.colormap && stored.dtype === "uint8" ? [0, 255] : undefined),
    });
  }
}

/** An axis that the file does not name is taken for time, if there is no other. Of further ones, the first index shows. */
function atOneTime(content: Content, stored: StoredImage, name: string, time = 0): StoredImage {
  const isOther = (axis: string): boolean => !"ZYXCS".includes(axis);
  const longOthers = [...stored.axes].flatMap((axis, place) =>
    isOther(axis) && stored.shape[place] > 1 ? [place] : [],
  );
  const stepped = longOthers.find((place) => stored.axes[place] === "T") ?? longOthers[0];
  let image = stored;
  for (let place = stored.axes.length - 1; place >= 0; place--) {
    if (!isOther(stored.axes[place])) continue;
    const [index, length] = [place === stepped ? time : 0, stored.shape[place]];
    // This refuses an index that is out of range.
    select("view", { ...stored, shape: [length], axes: "T" }, name, { time: index });
    const noun = stored.axes[place] === "T" ? "time point" : `along its axis ${stored.axes[place]}, index`;
    if (length > 1) content.notes.add(`${name}: ${noun} ${index} of 0 to ${length - 1} is shown.`);
    if (place === stepped) content.shownTimes.add(time);
    image = atIndex(image, place, index);
  }
  return image;
}

interface Channel extends Pick<Volume, "stored" | "name" | "colormap"> {
  readonly isAlpha?: boolean;
}

function splitAlong(letter: "C" | "S", whole: Channel): Channel[] {
  const axis = whole.stored.axes.indexOf(letter);
  if (axis < 0) return [whole];
  const count = whole.stored.shape[axis];
  const isColour = letter === "S" && (count === 3 || count === 4);
  return Array.from({ length: count }, (_, index) => ({
    stored: atIndex(whole.stored, axis, index),
    name: count === 1 ? whole.name : `${isColour ? (RGB[index] ?? "alpha") : `channel ${index}`} of ${whole.name}`,
    colormap: isColour ? RGB[index] : undefined,
    isAlpha: isColour && index === 3,
  }));
}
