// tifffile's own description: JSON with the shape of the array that was saved, and whatever the user added.
import { describeShape, sizeOf } from "../../shape.js";
import { damaged } from "../format-error.js";
import { axisSpacing } from "../host-image.js";
import type { ImageHeader } from "../stored-image.js";
import { type Page, pageAxes } from "./page.js";
import { checkPageCount, followingPages, readAlikePages } from "./pages.js";
import { readPlainStack } from "./plain.js";
import { readResolution } from "./resolution.js";
import type { Stack, TiffFile } from "./stack.js";

interface ShapedDescription {
  shape: number[];
  axes?: unknown;
  /** Only the first page has a directory. */
  truncated?: unknown;
  /** Along z, as in ImageJ. */
  spacing?: unknown;
  unit?: unknown;
}

const DECLARED_BY = "JSON description";
const MAX_RANK = 64;

export function parseShaped(description: string): ShapedDescription | undefined {
  if (!/^(\{|shape=)/.test(description)) return undefined;
  // Early versions wrote shape=(2,3,4), and Python writes NaN and Infinity where JSON has no such values.
  const json = description
    .replace(/^shape=\(([\d, ]*)\)$/, '{"shape":[$1]}')
    .replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g, (_, quoted) => quoted ?? "null");
  try {
    const parsed = JSON.parse(json);
    const isLength = (length: number) => Number.isSafeInteger(length) && length > 0;
    return parsed.shape.length <= MAX_RANK && parsed.shape.every(isLength) ? parsed : undefined;
  } catch {
    if (description.startsWith('{"shape": [')) throw damaged(`its ${DECLARED_BY} cannot be parsed`);
    return undefined;
  }
}

/** The letters of the trailing axes of `shape` that lie within a page; undefined if they do not match the page. */
function matchPageAxes(shape: number[], page: Page): string | undefined {
  const inPage = pageAxes(page);
  let letters = "";
  for (let axis = inPage.shape.length - 1; axis >= 0; axis--) {
    const length = inPage.shape[axis];
    while (length > 1 && shape.at(-1 - letters.length) === 1) letters = `Q${letters}`;
    if (shape.at(-1 - letters.length) === length) letters = inPage.axes[axis] + letters;
    else if (length > 1) return undefined;
  }
  return letters;
}

function nameAxes({ shape, axes: stated }: ShapedDescription, inPage: string): string {
  const isUsable = typeof stated === "string" && stated.length === shape.length && /^[A-Za-z]*$/.test(stated);
  const axes = [...(isUsable ? stated.toUpperCase() : inPage.padStart(shape.length, "Q"))];
  if (!axes.includes("Z")) {
    const unnamed = [...axes.keys()].filter((axis) => axis < shape.length - inPage.length && "QI".includes(axes[axis]));
    const depth = unnamed.findLast((axis) => shape[axis] > 1) ?? unnamed.at(-1);
    if (depth !== undefined) axes[depth] = "Z";
  }
  return axes.join("");
}

export async function readShapedStack(file: TiffFile, description: ShapedDescription): Promise<Stack> {
  const { fullSize, first } = file;
  const { shape, spacing, unit } = description;
  const inPage = matchPageAxes(shape, first);
  // An editor that crops or converts a single picture tends to keep its description.
  if (inPage === undefined && fullSize.length === 1 && !description.truncated) return readPlainStack(file);
  if (inPage === undefined)
    throw damaged(`the shape ${describeShape(shape)} in its ${DECLARED_BY} does not fit its pages`);
  const count = sizeOf(shape.slice(0, shape.length - inPage.length));
  // Slices that were appended one by one each describe only themselves.
  if (count === 1 && fullSize.length > 1) return readPlainStack(file);

  const singleDirectory = description.truncated === true && fullSize.length === 1;
  if (!singleDirectory) checkPageCount(count, fullSize.length, DECLARED_BY);
  const pages = singleDirectory ? followingPages(first, count, DECLARED_BY) : await readAlikePages(fullSize, first);
  const { Y, X } = await readResolution(fullSize[0], typeof unit === "string" ? unit : undefined);
  const Z = { value: typeof spacing === "number" ? spacing : undefined, unit: X.unit };
  return { pages, shape, axes: nameAxes(description, inPage), lengths: { Z, Y, X } };
}

export function describeAsShaped(image: ImageHeader): string {
  const { shape, axes, unit } = image;
  const json = JSON.stringify({ shape, axes, spacing: axisSpacing(image, "Z"), unit });
  return json.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
