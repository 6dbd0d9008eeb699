import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { describeShape } from "../../shape.js";
import { COUNT, requireChoice, requireOptions } from "../arguments.js";
import { type BorderMode, borderIndex, distantBorderIndex } from "../border.js";
import type { HostScalar } from "../elementwise/align.js";
import { copyElements } from "../elementwise/map.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { isHostScalar, toElement } from "../promotion.js";
import { unravelIndex } from "../unravel.js";
import type { View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";

/** NumPy and SciPy mean different things by "reflect". */
const MODES = {
  constant: "constant",
  edge: "nearest",
  reflect: "mirror",
  symmetric: "reflect",
  wrap: "wrap",
} as const satisfies Record<string, BorderMode>;

/** How an array goes on past its ends, by NumPy's names. */
export type PadMode = keyof typeof MODES;

/** One value for all sides, `[before, after]` for all axes, or such a pair for each axis. */
type PerSide<Value> = Value | readonly Value[] | readonly (readonly Value[])[];
type Pair<Value> = [before: Value, after: Value];

/** The options of `pad`. */
export interface PadOptions {
  /** Default "constant". Past the end of `a b c`, "reflect" goes on with `b a` and "symmetric" with `c b`. */
  mode?: PadMode;
  /** For the mode "constant". Default 0. */
  constantValues?: PerSide<HostScalar>;
}

const extend = libraryKernel(
  function extend(k, target: Out, source: In, before: readonly Int[]) {
    const [row, column] = k.index;
    const rowShape = k.unroll(target.shape.length - 1).map((axis) => target.shape[axis]);
    const index = [...k.unravelIndex(row, rowShape), column];
    const sample = index.map((at, axis) => k.distantBorderIndex(at - before[axis], source.shape[axis]));
    target.set(...index, source.get(...sample));
  },
  { constants: { mode: "wrap" as BorderMode }, helpers: { borderIndex, distantBorderIndex, unravelIndex } },
);

/**
 * A copy with more elements around it. `padWidth` is one number for all sides, `[before, after]` for all axes, or such
 * a pair for each axis. A pad may be longer than its axis.
 */
export function pad<D extends DType>(a: NDArray<D>, padWidth: PerSide<number>, options: PadOptions = {}): NDArray<D> {
  using work = new Workspace("pad");
  const source = work.view("a", a, ANY_ARRAY);
  requireOptions("pad", options, ["mode", "constantValues"]);
  const mode = requireChoice("pad", "mode", options.mode ?? "constant", Object.keys(MODES) as PadMode[]);
  const isWidth = (value: unknown): value is number => COUNT.holds(value as number);
  const widths = requirePairs("padWidth", padWidth, a.ndim, isWidth, COUNT.expected);
  const fills = requirePairs("constantValues", options.constantValues ?? 0, a.ndim, isHostScalar, "a number");
  const shape = widths.map(([before, after], axis) => before + source.shape[axis] + after);
  if (mode !== "constant") requireExtensible(source, shape, mode, options);

  const padded = work.empty(shape, a.dtype);
  const target = padded.viewFor("pad");
  if (mode === "constant" || a.ndim === 0) surround(target, source, widths, fills);
  else if (target.size > 0) {
    const width = shape[a.ndim - 1];
    const before = widths.map(([length]) => length);
    extend.with({ mode: MODES[mode] }).launch([target.size / width, width], target, source, before);
  }
  return work.result(padded);
}

/** As in NumPy, a corner takes the value of its last axis. */
function surround(target: View, source: View, widths: Pair<number>[], fills: Pair<HostScalar>[]): void {
  let inside = target;
  for (const [axis, [before, after]] of [...widths.entries()].reverse()) {
    const length = source.shape[axis];
    const [first, second] = fills[axis].map((fill) => toElement("pad", "constantValues", fill, target.dtype));
    copyElements(inside.sliced(axis, 0, before), first);
    copyElements(inside.sliced(axis, before + length, after), second);
    inside = inside.sliced(axis, before, length);
  }
  copyElements(inside, source);
}

function requireExtensible(source: View, shape: number[], mode: PadMode, { constantValues }: PadOptions): void {
  const remedy = 'Use the mode "constant".';
  if (constantValues !== undefined) {
    const [expected, received] = [`left out in the mode "${mode}"`, describeValue(constantValues)];
    throw new ArgumentError("pad", { argument: "constantValues", expected, received, remedy });
  }
  if (shape.every((length, axis) => length === 0 || source.shape[axis] > 0)) return;
  const received = `of shape ${describeShape(source.shape)}`;
  throw new ArgumentError("pad", { argument: "a", expected: "not empty along a padded axis", received, remedy });
}

function requirePairs<Value>(
  argument: string,
  given: unknown,
  ndim: number,
  isValue: (value: unknown) => value is Value,
  kind: string,
): Pair<Value>[] {
  const rows: unknown[] = Array.isArray(given) ? (Array.isArray(given[0]) ? given : [given]) : [[given]];
  const isPair = (row: unknown): boolean =>
    Array.isArray(row) && row.length <= 2 && isValue(row[0]) && isValue(row.at(-1));
  if ((rows.length === 1 || rows.length === ndim) && [...rows].every(isPair)) {
    return Array.from({ length: ndim }, (_, axis) => {
      const row = (rows[axis] ?? rows[0]) as Value[];
      return [row[0], row[row.length - 1]];
    });
  }
  const expected = `${kind}, a pair [before, after] of them, or such a pair for each of the ${ndim} axes`;
  throw new ArgumentError("pad", { argument, expected, received: describeValue(given) });
}
