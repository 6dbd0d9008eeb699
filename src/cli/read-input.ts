/** From a file to the one 2D or 3D image that a command works on. */

import { axisLength, type HostImage } from "../io/host-image.js";
import { withImage } from "../io/open-image.js";
import { readImage } from "../io/read-image.js";
import { headerOf } from "../io/stored-image.js";
import { describeShape, sizeOf } from "../shape.js";
import { CommandError } from "./failures.js";
import { describeCount } from "./output.js";

export type Geometry = Pick<HostImage, "shape" | "axes" | "dtype">;

const COLOUR_NAMES = ["red", "green", "blue", "alpha"];
const MOST_LISTED_CHANNELS = 8;

/** The spatial axes of a file, from its header alone. Fails unless `channel` picks one 2D or 3D image from it. */
export async function inspectInput(path: string, channel: number | undefined): Promise<Geometry> {
  const stored = await withImage("readImage", path, headerOf);
  const refusal = (problem: string): CommandError => new CommandError(`${path}: ${problem}`);

  const times = axisLength(stored, "T");
  if (times > 1) {
    throw refusal(`this is a time series of ${times} points, which is not supported. Save each as a file of its own.`);
  }
  const channelAxis = stored.axes.includes("C") ? "C" : "S";
  const { shape, axes } = keepAxes(
    stored,
    (axis, length) => "ZYX".includes(axis) || (axis !== channelAxis && length > 1),
  );
  if ((axes !== "YX" && axes !== "ZYX") || sizeOf(stored.shape) === 0) {
    const found = `${stored.shape.length}D, of shape ${describeShape(stored.shape)} with the axes ${stored.axes || "none"}`;
    throw refusal(`a 2D (YX) or 3D (ZYX) image with at least one voxel is needed, but this is ${found}.`);
  }

  const channels = axisLength(stored, channelAxis);
  const choices = `${describeCount(channels, "channel")}: ${listChannels(channels, channelAxis)}`;
  if (channel === undefined && channels > 1) throw refusal(`it has ${choices}. Choose one with --channel.`);
  if (channel !== undefined && channel >= channels) {
    throw refusal(`there is no --channel ${channel}, as channels count from 0. It has ${choices}.`);
  }
  return { shape, axes, dtype: stored.dtype };
}

/** `geometry` is what `inspectInput` gave. */
export async function readInput(path: string, channel: number | undefined, geometry: Geometry): Promise<HostImage> {
  return { ...(await readImage(path, { channel })), ...geometry };
}

function keepAxes({ shape, axes, dtype }: Geometry, keeps: (axis: string, length: number) => boolean): Geometry {
  const isKept = (_: unknown, place: number): boolean => keeps(axes[place], shape[place]);
  return { shape: shape.filter(isKept), axes: [...axes].filter(isKept).join(""), dtype };
}

function listChannels(count: number, axis: string): string {
  if (count > MOST_LISTED_CHANNELS) return `0 to ${count - 1}`;
  const isColour = axis === "S" && (count === 3 || count === 4);
  return Array.from({ length: count }, (_, index) => (isColour ? `${index} (${COLOUR_NAMES[index]})` : index)).join(
    ", ",
  );
}
