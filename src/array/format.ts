/** Arrays as text, laid out as NumPy does. */
import { type DType, elementAt, isInexact, partType, type Scalar, type TypedArray } from "../dtype.js";
import { VoxkilnError } from "../errors.js";
import type { NDArray } from "./ndarray.js";
import { peekView, readView } from "./read.js";
import { contiguousStrides, type View } from "./view.js";

/** Larger arrays show only this many items at each end of an axis. */
const MOST_SHOWN = 1000;
const EDGE = 3;
const LINE_WIDTH = 100;

function isShortened({ size, shape }: View, axis: number): boolean {
  return size > MOST_SHOWN && shape[axis] > 2 * EDGE;
}

/** The elements to show. A shortened axis becomes two: its two ends, and the items of each. */
function shownPart(view: View): View {
  const { shape, strides } = view;
  return view.with(
    shape.flatMap((length, axis) => (isShortened(view, axis) ? [2, EDGE] : length)),
    strides.flatMap((stride, axis) => (isShortened(view, axis) ? [(shape[axis] - EDGE) * stride, stride] : stride)),
  );
}

function formatFloat(value: number, dtype: DType): string {
  if (Object.is(value, -0)) return "-0";
  // Seven digits would show 16777216 as 16777220.
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return String(value);
  const rounded = Number(value.toPrecision(partType(dtype) === "float32" ? 7 : 9));
  return Math.abs(rounded) >= 1e9 && Number.isFinite(rounded) ? rounded.toExponential() : String(rounded);
}

function formatElement(value: Scalar, dtype: DType): string {
  if (dtype === "bool") return String(Boolean(value));
  if (!isInexact(dtype)) return String(value);
  if (typeof value !== "object") return formatFloat(Number(value), dtype);
  const imaginary = formatFloat(value.im, dtype);
  return `${formatFloat(value.re, dtype)}${imaginary.startsWith("-") ? "" : "+"}${imaginary}i`;
}

function layOut(view: View, data: TypedArray): string {
  const { dtype } = view;
  if (view.size === 0) return "[]";
  const shape = view.shape.map((length, axis) => (isShortened(view, axis) ? 2 * EDGE : length));
  const strides = contiguousStrides(shape);
  const texts = Array.from({ length: shownPart(view).size }, (_, index) =>
    formatElement(elementAt(data, dtype, index), dtype),
  );
  const width = texts.reduce((most, { length }) => Math.max(most, length), 0);

  const block = (axis: number, first: number): string => {
    if (axis === shape.length) return texts[first].padStart(width);
    const items = Array.from({ length: shape[axis] }, (_, index) => block(axis + 1, first + index * strides[axis]));
    if (isShortened(view, axis)) items.splice(EDGE, 0, "...");
    const lineBreak = `${"\n".repeat(Math.max(shape.length - 1 - axis, 1))}${" ".repeat(axis + 1)}`;
    const perLine = axis === shape.length - 1 ? Math.max(Math.floor(LINE_WIDTH / (width + 2)), 1) : 1;
    return `[${items.map((item, place) => (place === 0 ? item : `,${place % perLine === 0 ? lineBreak : " "}${item}`)).join("")}]`;
  };
  return block(0, 0);
}

export async function formatArray(array: NDArray): Promise<string> {
  const [title, view] = [array.toString(), array.viewFor("format")];
  return `${title}\n${layOut(view, await readView("format", shownPart(view)))}`;
}

/** For `console.log`, which can neither wait nor be expected to throw. */
export function formatNow(array: NDArray): string {
  const title = array.toString();
  if (array.disposed) return title;
  const view = array.viewFor("format");
  try {
    const data = peekView("format", shownPart(view));
    return data ? `${title}\n${layOut(view, data)}` : `${title} (for its values, log await array.format())`;
  } catch (error) {
    if (error instanceof VoxkilnError) return `${title}, which cannot be read: ${error.message}`;
    throw error;
  }
}
