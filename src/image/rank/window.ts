/** The options that say which voxels a rank filter looks at. */
import { type NumberRule, requirePerAxis, wholeFrom } from "../../array/arguments.js";
import { type HostArray, type NestedValues, toHostArray } from "../../array/host-data.js";
import { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import { isComplex } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { describeShape, MAX_ELEMENTS, padTo3D, type Shape } from "../../shape.js";
import { requireLeads } from "../rules.js";

/** It has the image's number of axes, and the cells that are not 0 count. */
export type Footprint = NDArray | HostArray | readonly NestedValues[];

export interface WindowOptions {
  /** The sides of a box, for all axes or for each. */
  size?: number | readonly number[];
  /**
   * In place of `size`. An empty one is refused if it is on the host. One on the device is not waited for, and gives
   * zeros if it is empty.
   */
  footprint?: Footprint;
}

/** In three axes. */
export interface Window {
  readonly shape: Shape;
  /** The cell that lies on the output. */
  readonly before: readonly number[];
  /** Which cells count. A box has no flags. */
  readonly flags?: Uint8Array | NDArray;
}

/** A box along one axis, on lines as `linesAlong` gives them. */
export interface AxisWindow {
  readonly lines: readonly number[];
  readonly size: number;
  readonly before: number;
}

const SIDE: NumberRule = wholeFrom(1, MAX_ELEMENTS);

/** SciPy's window: an even side has its centre after the middle, and `origin` moves the centre. */
export function requireWindow(
  work: Workspace,
  ndim: number,
  { size, footprint, origin }: WindowOptions & { origin?: number | readonly number[] },
): Window {
  const { operation } = work;
  if ((size === undefined) === (footprint === undefined)) {
    const expected = "given if there is no `footprint`, and only then";
    throw new ArgumentError(operation, { argument: "size", expected, received: describeValue(size) });
  }
  const { shape, flags }: Omit<Window, "before"> =
    footprint === undefined
      ? { shape: requirePerAxis(operation, "size", size, ndim, SIDE) }
      : requireFootprint(work, ndim, footprint);
  const before = requireLeads(operation, origin, shape);
  return { shape: padTo3D(shape, 1), before: padTo3D(before, 0), flags };
}

function requireFootprint(work: Workspace, ndim: number, footprint: Footprint): Omit<Window, "before"> {
  const refusal = (received: string): ArgumentError => {
    const expected = `a real ${ndim}D array with at least one cell that is not 0`;
    return new ArgumentError(work.operation, { argument: "footprint", expected, received });
  };
  if (footprint instanceof NDArray) {
    const flags = work.borrow("footprint", footprint, { ranks: [ndim, ndim] });
    if (flags.size === 0) throw refusal("empty");
    return { shape: flags.shape, flags };
  }
  let host: HostArray;
  try {
    host = toHostArray(work.operation, footprint, {});
  } catch {
    throw refusal(describeValue(footprint));
  }
  const { data, shape, dtype } = host;
  if (shape.length !== ndim || isComplex(dtype)) throw refusal(`${dtype} of shape ${describeShape(shape)}`);
  const flags = new Uint8Array(data.length).map((_, cell) => Number(Number(data[cell]) !== 0));
  if (!flags.includes(1)) throw refusal("empty");
  return flags.includes(0) ? { shape, flags } : { shape };
}

/** The window turned round its centre. */
export function mirrored(work: Workspace, { shape, before, flags }: Window): Window {
  const turned =
    flags instanceof NDArray
      ? work.borrow("footprint", flags.slice(...flags.shape.map(() => "::-1")))
      : flags?.toReversed();
  return { shape, before: before.map((cell, axis) => shape[axis] - 1 - cell), flags: turned };
}
