import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { unitSymbol } from "../../io/calibration.js";
import { axisLength, spatialAxes } from "../../io/host-image.js";
import { isStoreOrEmpty } from "../../io/node/write-folder.js";
import { type OpenImage, withImage } from "../../io/open-image.js";
import { channelAxisOf, select } from "../../io/select.js";
import type { StoredImage } from "../../io/stored-image.js";
import { checkImagePath, planImageFile, writeStoredImage } from "../../io/write-stored-image.js";
import { CommandError, explainFailure, UsageError } from "../failures.js";
import { checkAxisCount } from "../flags.js";
import { openOptionsOf } from "../image-flags.js";
import { targetAt } from "../output-file.js";
import { Progress } from "../progress.js";
import { type Conversion, type ConvertFlags, inFlagTerms } from "./conversion.js";

const OPERATION = "convert";

/** Replacing a store would take an input within it along, and what lies in a folder that is read is a part of it. */
function refuseNesting(input: string, output: string): void {
  if (!existsSync(input) || !existsSync(output)) return;
  // Only the system's own function gives one spelling where case does not matter.
  const [from, to] = [input, output].map((path) => realpathSync.native(path));
  const relation = from.startsWith(to + sep) ? "holds" : to.startsWith(from + sep) ? "is a part of" : undefined;
  if (relation) throw new CommandError(`${output} ${relation} the input, and is never replaced. Choose another name.`);
}

function selectPart(file: OpenImage, { channel, time, region: ranges = {} }: ConvertFlags): StoredImage {
  const picked = inFlagTerms(file.name, () => select(OPERATION, file, file.name, { channel, time }));
  const region = Object.entries(ranges).map(([letter, range]) => {
    const length = axisLength(picked, letter === "c" ? channelAxisOf(picked) : letter.toUpperCase());
    const { start, end = length } = range;
    if (start < end && end <= length) return [letter, [start, end]];
    const problem = start >= end && start < length ? "is empty" : `goes beyond ${letter}=0:${length}`;
    throw new UsageError(`--region ${letter}=${start}:${range.end ?? ""} ${problem} in ${file.name}.`);
  });
  return select(OPERATION, picked, file.name, { region: Object.fromEntries(region) });
}

function withCalibration(image: StoredImage, name: string, { spacing, unit }: ConvertFlags): StoredImage {
  const axes = spatialAxes(image.axes);
  checkAxisCount("--spacing", spacing, name, axes.join(""));
  if (unit !== undefined && spacing === undefined) {
    if (!image.spacing) throw new UsageError(`${name} has no spacing, so --unit needs --spacing.`);
    // Whether the numbers should be converted or were mislabelled, only the user knows.
    if (unitSymbol(image.unit ?? unit) !== unitSymbol(unit)) {
      throw new UsageError(`${name} has the spacing ${image.spacing} in ${image.unit}. Give --spacing in ${unit} too.`);
    }
  }
  const sizes = typeof spacing === "number" ? axes.map(() => spacing) : spacing;
  return { ...image, spacing: sizes ?? image.spacing, unit: unit ?? image.unit };
}

/** A failed system call would otherwise be taken for one of the output's. */
function withOwnFailures(image: StoredImage): StoredImage {
  const fail = (cause: unknown): never => {
    throw new CommandError(explainFailure(cause), { cause });
  };
  return { ...image, readBox: (box, target) => image.readBox(box, target).catch(fail) };
}

export async function convertImage(input: string, output: string, flags: ConvertFlags): Promise<Conversion> {
  const { force, compression, labels, pyramidLevels, omeZarrVersion } = flags;
  const options = { compression, labels, pyramidLevels, omeZarrVersion };
  const { isFolder } = inFlagTerms(input, () => checkImagePath(OPERATION, output, options));
  refuseNesting(input, output);
  const target = targetAt(output, undefined, [input], {
    force,
    isReplaceableFolder: isFolder ? isStoreOrEmpty : undefined,
  });
  await target.check();

  async function convert(file: OpenImage): Promise<Conversion> {
    const image = withCalibration(selectPart(file, flags), input, flags);
    const { changes } = inFlagTerms(input, () => planImageFile(OPERATION, output, image, options));
    const warnings = [...file.notes.map((note) => `${input}: ${note}`), ...changes.map((text) => `${output} ${text}.`)];
    if (file.format.startsWith("NIfTI")) warnings.push(`any orientation and origin in ${input} are not carried over.`);
    using progress = new Progress(input, ["write"]);
    for (const warning of warnings) progress.warn(warning);
    const onProgress = (share: number): void => progress.share("write", share);
    await target.write((path) => writeStoredImage(OPERATION, path, withOwnFailures(image), { ...options, onProgress }));
    const { shape, axes, dtype, spacing = null, unit = null } = image;
    return { summary: `${shape.join(" x ")} ${axes} ${dtype}`, facts: { shape, axes, dtype, spacing, unit }, warnings };
  }
  return await withImage(OPERATION, input, convert, openOptionsOf(flags));
}
