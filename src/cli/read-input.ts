/** From a file to the 2D or 3D images that a command works on. */
import { axisLength } from "../io/host-image.js";
import type { OpenOptions } from "../io/image-file.js";
import { type OpenImage, openImage } from "../io/open-image.js";
import { atIndex, channelAxisOf, select } from "../io/select.js";
import type { StoredImage } from "../io/stored-image.js";
import { describeShape, sizeOf } from "../shape.js";
import { CommandError } from "./failures.js";
import { checkAxisCount } from "./flags.js";
import { describeCount } from "./output.js";

/** What picks one image from a file. */
export interface InputChoice {
  readonly channel?: number;
  readonly time?: number;
  /** These take the place of the file's own. */
  readonly spacing?: number | readonly number[];
  readonly unit?: string;
}

const OPERATION = "readImage";
const COLOUR_NAMES = ["red", "green", "blue", "alpha"];
const MOST_LISTED_CHANNELS = 8;

/** Keeps the last file open, since the points of a time series are read one after another. */
export class InputOpener {
  readonly #options: OpenOptions;
  #last: { path: string; image: OpenImage } | undefined;

  constructor(options: OpenOptions) {
    this.#options = options;
  }

  async open(path: string): Promise<OpenImage> {
    if (this.#last?.path === path) return this.#last.image;
    await this.close();
    this.#last = { path, image: await openImage(OPERATION, path, this.#options) };
    return this.#last.image;
  }

  async close(): Promise<void> {
    const image = this.#last?.image;
    this.#last = undefined;
    await image?.close();
  }
}

/** Fails unless the choice leaves one 2D or 3D image. Nothing is read. */
export function chooseInput(file: StoredImage, path: string, choice: InputChoice): StoredImage {
  const refusal = (problem: string): CommandError => new CommandError(`${path}: ${problem}`);
  const { channel, time } = choice;
  const channelAxis = channelAxisOf(file);
  const axes = [...file.axes]
    .filter((axis, place) => "ZYX".includes(axis) || (axis !== channelAxis && axis !== "T" && file.shape[place] > 1))
    .join("");
  if ((axes !== "YX" && axes !== "ZYX") || sizeOf(file.shape) === 0) {
    const found = `${file.shape.length}D, of shape ${describeShape(file.shape)} with the axes ${file.axes || "none"}`;
    throw refusal(`a 2D (YX) or 3D (ZYX) image with at least one voxel is needed, but this is ${found}.`);
  }

  const [channels, times] = [axisLength(file, channelAxis), axisLength(file, "T")];
  const choices = `${describeCount(channels, "channel")}: ${listChannels(channels, channelAxis)}`;
  if (channel === undefined && channels > 1) throw refusal(`it has ${choices}. Choose one with --channel.`);
  if (channel !== undefined && channel >= channels) {
    throw refusal(`there is no --channel ${channel}, as channels count from 0. It has ${choices}.`);
  }
  if (time !== undefined && time >= times) {
    throw refusal(`there is no --time ${time}, as time points count from 0. It has ${times}.`);
  }

  let image = select(OPERATION, file, path, { channel: channel ?? 0, time: time ?? 0 });
  while (image.axes !== axes) image = atIndex(image, image.axes.search(/[^ZYX]/), 0);
  checkAxisCount("--spacing", choice.spacing, path, axes);
  const spacing = typeof choice.spacing === "number" ? [...axes].map(() => choice.spacing as number) : choice.spacing;
  return spacing ? { ...image, spacing: [...spacing], unit: choice.unit ?? image.unit } : image;
}

function listChannels(count: number, axis: string): string {
  if (count > MOST_LISTED_CHANNELS) return `0 to ${count - 1}`;
  const isColour = axis === "S" && (count === 3 || count === 4);
  return Array.from({ length: count }, (_, index) => (isColour ? `${index} (${COLOUR_NAMES[index]})` : index)).join(
    ", ",
  );
}
