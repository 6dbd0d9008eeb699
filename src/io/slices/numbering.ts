/** From the names of a folder's images to their places in one image. */
import { coordinatesOf, sizeOf } from "../../shape.js";
import { FormatError, listSome } from "../format-error.js";

/** A number that changes from name to name. */
interface Counter {
  /** Which of a name's numbers it is. */
  field: number;
  /** The axis that the text before it names, if any. */
  marked: string | undefined;
  /** Those that occur, ascending. */
  values: bigint[];
}

export interface Numbering {
  /** In the C order of `shape`. */
  names: string[];
  axes: string;
  shape: number[];
  notes: string[];
}

const MARKERS: [RegExp, string][] = [
  [/(?<![a-z])(t|tp|time[ _-]?)$/, "T"],
  [/(?<![a-z])(c|w|ch[ _-]?|channel[ _-]?)$/, "C"],
  [/(?<![a-z])(z|slice|plane)[ _-]?$/, "Z"],
];
const AXIS_ORDER = "TZC";

/** Text and numbers in turn, less the extension and the case. */
function partsOf(name: string): string[] {
  return name
    .normalize()
    .toLowerCase()
    .replace(/(\.(?:ome|nii))?\.[a-z][a-z\d]{0,4}$/, "")
    .split(/(\d+)/);
}

/** It is the same for names that differ only in their numbers. */
export function patternOf(name: string): string {
  return partsOf(name)
    .filter((_, place) => place % 2 === 0)
    .join("/");
}

/** The one run of numbered names among `names`. */
export function findSequence(names: string[]): string[] {
  const groups = new Map<string, string[]>();
  for (const name of names) {
    const pattern = patternOf(name);
    if (pattern.includes("/")) (groups.get(pattern) ?? groups.set(pattern, []).get(pattern))?.push(name);
  }
  const sequences = [...groups.values()].filter((group) => group.length > 1 || names.length === 1);
  if (sequences.length === 1) return sequences[0];
  if (sequences.length === 0) {
    throw new FormatError(`the images in this folder are not numbered slices: ${listSome(names)}. Name one of them.`);
  }
  const starts = listSome(sequences.map(([first]) => first));
  throw new FormatError(`this folder has ${sequences.length} series of slices (${starts}). Give each its own folder.`);
}

const ascending = (a: bigint, b: bigint): number => (a < b ? -1 : a > b ? 1 : 0);

function findCounters(names: string[], numbers: bigint[][]): Counter[] {
  const texts = patternOf(names[0]).split("/");
  const counters = numbers[0].map((_, field) => ({
    field,
    marked: MARKERS.find(([marker]) => marker.test(texts[field]))?.[1],
    values: [...new Set(numbers.map((own) => own[field]))].sort(ascending),
  }));
  const changing = counters.filter(({ values }) => values.length > 1);
  if (changing.length === 0) return [{ ...counters[0], marked: undefined }];
  // A time stamp or a position may come along with a number that alone tells the slices apart.
  const telling = changing.filter(({ values }) => values.length === names.length);
  const leader = telling.find(({ marked }) => marked === "Z") ?? telling.find((counter) => counter === changing[0]);
  const hidesAnAxis = changing.some((counter) => counter.marked && !telling.includes(counter));
  return leader && !hidesAnAxis ? [leader] : changing;
}

/** Even steps of any size are no gaps, since people save every second or tenth slice. */
function noteGaps({ values }: Counter): string[] {
  const steps = values.slice(1).map((value, place) => value - values[place]);
  const least = steps.reduce((a, b) => (a < b ? a : b), steps[0]);
  const gaps = steps.flatMap((step, place) =>
    step === least ? [] : [`from ${values[place]} to ${values[place + 1]}`],
  );
  if (gaps.length === 0) return [];
  return [`The numbering jumps ${listSome(gaps)}. Slices may be missing; the others were stacked without a gap.`];
}

/** `names` have one pattern. */
export function arrange(names: string[]): Numbering {
  const numbers = names.map((name) => partsOf(name).flatMap((part, place) => (place % 2 ? [BigInt(part)] : [])));
  const axisOf = ({ marked }: Counter): string => marked ?? "Z";
  const counters = findCounters(names, numbers);
  counters.sort((a, b) => AXIS_ORDER.indexOf(axisOf(a)) - AXIS_ORDER.indexOf(axisOf(b)));
  const axes = counters.map(axisOf).join("");
  if (new Set(axes).size < axes.length) {
    throw new FormatError(
      `several numbers change in the names ${listSome(names)}, and they do not say which counts the slices. ` +
        "Mark them as in t1_z001_c2, or give each stack its own folder.",
    );
  }

  const byNumbers = new Map<string, string>();
  for (const [place, name] of names.entries()) {
    const key = counters.map(({ field }) => numbers[place][field]).join();
    if (byNumbers.has(key)) throw new FormatError(`${byNumbers.get(key)} and ${name} have the same number.`);
    byNumbers.set(key, name);
  }
  const shape = counters.map(({ values }) => values.length);
  const ordered: string[] = [];
  for (let place = 0; place < sizeOf(shape); place++) {
    const wanted = coordinatesOf(place, shape).map((index, axis) => counters[axis].values[index]);
    const name = byNumbers.get(wanted.join());
    if (name === undefined) {
      const where = wanted.map((value, axis) => `${axes[axis].toLowerCase()} ${value}`).join(", ");
      throw new FormatError(`the slice with ${where} is missing from this folder.`);
    }
    ordered.push(name);
  }
  return { names: ordered, axes, shape, notes: counters.flatMap(noteGaps) };
}
