/** What is measured: the user's image, or a generated stack. */
import type { Device } from "../../array/device.js";
import type { HostImage } from "../../io/host-image.js";
import { openImage } from "../../io/open-image.js";
import { cropped } from "../../io/select.js";
import { headerOf, type ImageHeader, readWhole } from "../../io/stored-image.js";
import { type Shape, sizeOf } from "../../shape.js";
import { UsageError } from "../failures.js";
import { checkAxisCount, flagFor } from "../flags.js";
import { type ImageFlags, openOptionsOf } from "../image-flags.js";
import { chooseInput, type InputChoice } from "../read-input.js";
import { crowdedStack } from "./crowded-stack.js";

export interface SubjectFlags extends ImageFlags, InputChoice {
  size?: number | readonly number[];
}

export interface Subject {
  /** Missing if it is generated. */
  readonly path?: string;
  /** What messages call it. */
  readonly title: string;
  readonly header: ImageHeader;
  readonly notes: readonly string[];
  /** How much of it the user asked for. */
  readonly wanted: Shape;
  /** Its central part of this shape. */
  load(shape: Shape): Promise<HostImage>;
  close(): Promise<void>;
}

/** What is measured of it. */
export interface Part {
  readonly shape: Shape;
  /** Why this is less than was wanted, if it is. */
  readonly reducedFor: "memory" | "software adapter" | null;
}

const USUAL_SIDE = 256;
const FLAGS_FOR_FILES = [
  "channel",
  "time",
  "spacing",
  "series",
  "level",
  "rescale",
  "shape",
  "dtype",
  "bigEndian",
  "offset",
] as const;

export async function openSubject(path: string | undefined, flags: SubjectFlags, cpu: Device): Promise<Subject> {
  return path === undefined ? generated(flags, cpu) : await fromFile(path, flags);
}

function generated(flags: SubjectFlags, cpu: Device): Subject {
  const stray = FLAGS_FOR_FILES.find((name) => flags[name] !== undefined);
  if (stray) throw new UsageError(`${flagFor(stray)} needs an image. A generated stack takes --size.`);
  const { size = USUAL_SIDE } = flags;
  const wanted = typeof size === "number" ? [size, size, size] : size;
  const header: ImageHeader = {
    shape: [...wanted],
    dtype: "uint16",
    axes: "ZYX".slice(-wanted.length),
    spacing: undefined,
    unit: undefined,
  };
  return {
    title: "the generated stack",
    header,
    notes: [],
    wanted,
    load: async (shape) => ({ ...header, shape: [...shape], data: await crowdedStack(cpu, shape) }),
    close: async () => {},
  };
}

async function fromFile(path: string, flags: SubjectFlags): Promise<Subject> {
  const file = await openImage("readImage", path, openOptionsOf(flags));
  try {
    const image = chooseInput(file, path, flags);
    const { size = Infinity } = flags;
    checkAxisCount("--size", size, path, image.axes);
    const startOf = (shape: Shape): number[] =>
      shape.map((length, axis) => Math.floor((image.shape[axis] - length) / 2));
    return {
      path,
      title: path,
      header: headerOf(image),
      notes: file.notes,
      wanted: image.shape.map((length, axis) => Math.min(length, typeof size === "number" ? size : size[axis])),
      load: (shape) => readWhole(cropped(image, { start: startOf(shape), shape })),
      close: () => file.close(),
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Cuts the longest axes first, so that a thin stack keeps its slices. */
export function shrunkTo(shape: Shape, mostVoxels: number): Shape {
  const cutAt = (side: number): Shape => shape.map((length) => Math.min(length, side));
  let [fitting, tooLong] = [1, Math.max(...shape) + 1];
  while (tooLong - fitting > 1) {
    const side = Math.floor((fitting + tooLong) / 2);
    if (sizeOf(cutAt(side)) <= mostVoxels) fitting = side;
    else tooLong = side;
  }
  return cutAt(fitting);
}
