/** NumPy's basic indexing. */
import type { DType } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import type { View } from "./view.js";

type End = number | null | undefined;

/**
 * What to take of one axis: an index, which drops the axis; `[start, stop, step]`, of which any may be left out; `null`
 * for a new axis; or Python's text for one or several axes, such as `"1:-1, ..., ::2"`.
 */
export type Slice = number | readonly [start?: End, stop?: End, step?: End] | string | null;

const ELLIPSIS = "...";
type Part = Exclude<Slice, string> | typeof ELLIPSIS;

function parse(operation: string, slice: unknown): Part[] {
  const isEnd = (end: unknown): boolean => end === undefined || end === null || Number.isInteger(end);
  if (slice === null || Number.isInteger(slice)) return [slice as Part];
  if (Array.isArray(slice) && slice.length <= 3 && slice.every(isEnd) && slice[2] !== 0)
    return [slice as unknown as Part];
  const texts = typeof slice === "string" ? slice.split(",").map((text) => text.trim()) : [];
  const pattern = /^(\.\.\.|None|[-+]?\d+|([-+]?\d+)?\s*:\s*([-+]?\d+)?(\s*:\s*([-+]?0*[1-9]\d*)?)?)$/;
  if (texts.length === 0 || !texts.every((text) => pattern.test(text))) {
    throw new ArgumentError(operation, {
      argument: "slices",
      expected: 'whole numbers, [start, stop, step] with a step that is not 0, null, or text such as "1:-1, ::2"',
      received: describeValue(slice),
      remedy:
        typeof slice === "object" && "shape" in (slice as object) ? "To index with an array, use take()." : undefined,
    });
  }
  return texts.map((text): Part => {
    if (text === ELLIPSIS || text === "None") return text === ELLIPSIS ? text : null;
    const ends = text.split(":").map((end) => (end.trim() === "" ? undefined : Number(end)));
    return ends.length === 1 ? (ends[0] as number) : (ends as unknown as Part);
  });
}

export function sliceView<D extends DType>(operation: string, view: View<D>, slices: readonly unknown[]): View<D> {
  const parts = slices.flatMap((slice) => parse(operation, slice));
  const ndim = view.shape.length;
  const spare = ndim - parts.filter((part) => part !== null && part !== ELLIPSIS).length;
  if (spare < 0 || parts.indexOf(ELLIPSIS) !== parts.lastIndexOf(ELLIPSIS)) {
    throw new ArgumentError(operation, {
      argument: "slices",
      expected: `at most one for each of the ${ndim} axes, and one "..."`,
      received: describeValue(slices),
      remedy: "A range along one axis is one list: slice([start, stop]).",
    });
  }
  const ellipsis = parts.includes(ELLIPSIS) ? parts.indexOf(ELLIPSIS) : parts.length;
  parts.splice(ellipsis, 1, ...Array.from({ length: spare }, (): Part => []));

  let result = view;
  let [axis, oldAxis] = [0, 0];
  for (const part of parts as Exclude<Part, typeof ELLIPSIS>[]) {
    const { shape, strides, offset } = result;
    if (part === null) {
      result = result.with(shape.toSpliced(axis, 0, 1), strides.toSpliced(axis++, 0, 0));
    } else if (typeof part === "number") {
      const start = offset + requireIndex(operation, part, oldAxis++, shape[axis]) * strides[axis];
      result = result.with(shape.toSpliced(axis, 1), strides.toSpliced(axis, 1), start);
    } else {
      result = result.sliced(axis, ...resolveRange(part, shape[axis++]));
      oldAxis++;
    }
  }
  return result;
}

function requireIndex(operation: string, index: number, axis: number, length: number): number {
  if (index >= -length && index < length) return index < 0 ? index + length : index;
  const expected = `within axis ${axis}, which has length ${length}`;
  throw new ArgumentError(operation, { argument: "index", expected, received: String(index) });
}

function resolveRange(
  [start, stop, given]: readonly End[],
  length: number,
): [start: number, count: number, step: number] {
  const step = given ?? 1;
  const [least, greatest] = step > 0 ? [0, length] : [-1, length - 1];
  const place = (end: End, otherwise: number): number =>
    end === undefined || end === null ? otherwise : Math.min(Math.max(end < 0 ? end + length : end, least), greatest);
  const first = place(start, step > 0 ? least : greatest);
  return [first, Math.max(Math.ceil((place(stop, step > 0 ? greatest : least) - first) / step), 0), step];
}
