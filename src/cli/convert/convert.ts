/** One file to another format. */

import { type FileKind, identifyFile } from "../../io/node/file-kind.js";
import { isPointsPath } from "../../io/write-points.js";
import { imageFormatOf } from "../../io/write-stored-image.js";
import { UsageError } from "../failures.js";
import { flagFor } from "../flags.js";
import { openOptionsOf } from "../image-flags.js";
import { describeDuration, printJson, printLine } from "../output.js";
import { convertCloud } from "./cloud.js";
import type { ConvertFlags } from "./conversion.js";
import { convertImage } from "./image.js";

const NOUNS = { image: "an image", cloud: "a point cloud" };
const FLAGS_FOR: Record<FileKind, (keyof ConvertFlags)[]> = {
  image: [
    "channel",
    "time",
    "region",
    "spacing",
    "unit",
    "compression",
    "labels",
    "pyramidLevels",
    "omeZarrVersion",
    "series",
    "level",
    "rescale",
  ],
  cloud: ["encoding"],
};

async function chooseKind(input: string, output: string, flags: ConvertFlags): Promise<FileKind> {
  const givenFor = (kind: FileKind): string | undefined => FLAGS_FOR[kind].find((name) => flags[name] !== undefined);
  const [isForImage, isForCloud] = [imageFormatOf(output) !== undefined, isPointsPath(output)];
  const byOutput = isForImage === isForCloud ? undefined : isForImage ? "image" : "cloud";
  const preferred = flags.as ?? byOutput ?? (["image", "cloud"] as const).find(givenFor);
  const kind = openOptionsOf(flags).raw ? "image" : (await identifyFile("convert", input, preferred)).kind;
  const other = kind === "image" ? "cloud" : "image";
  const stray = givenFor(other);
  if (stray) throw new UsageError(`${flagFor(stray)} is for ${NOUNS[other]}, but ${input} is ${NOUNS[kind]}.`);
  if ((flags.as ?? kind) !== kind) throw new UsageError(`${input} is ${NOUNS[kind]}, and --as cannot change that.`);
  if (byOutput === other)
    throw new UsageError(`${input} is ${NOUNS[kind]}, but ${output} is a name for ${NOUNS[other]}.`);
  return kind;
}

export async function convertFile(input: string, output: string, flags: ConvertFlags): Promise<void> {
  const start = performance.now();
  const kind = await chooseKind(input, output, flags);
  const { summary, facts, warnings } = await (kind === "image" ? convertImage : convertCloud)(input, output, flags);
  if (flags.json) printJson({ command: "convert", input: { name: input }, output, kind, ...facts, warnings });
  else printLine(`${input}: ${summary} (${describeDuration(performance.now() - start)}) -> ${output}`);
}
