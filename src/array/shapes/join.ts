import type { DType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { describeShape, sameShape } from "../../shape.js";
import { requireAxis, requireOptions } from "../arguments.js";
import { copyElements } from "../elementwise/map.js";
import type { Result } from "../elementwise/signatures.js";
import type { NDArray } from "../ndarray.js";
import { commonType, type Promoted } from "../promotion.js";
import type { View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import { withNewAxes } from "./axes.js";

/** The options of `concatenate` and `stack`. */
export interface JoinOptions<Out extends DType = DType, Axis = number> {
  /** The axis of the result along which the arrays follow each other. Default 0. */
  axis?: Axis;
  /** Receives the result. It may be any view, and may overlap the inputs. */
  out?: NDArray<Out>;
}

/** The common dtype of a list of arrays, for the editor. */
type Joined<Arrays extends readonly NDArray[]> = Arrays extends readonly [
  NDArray<infer First>,
  ...infer Rest extends NDArray[],
]
  ? Promoted<First, Joined<Rest>>
  : Arrays extends readonly []
    ? "bool"
    : Promoted<Arrays[number]["dtype"], Arrays[number]["dtype"]>;

/** Joins arrays along an axis that they have, or with `axis: null` their elements in C order. */
export function concatenate<const Arrays extends readonly NDArray[], Out extends DType = never>(
  arrays: Arrays,
  options: JoinOptions<Out, number | null> = {},
): Result<Out, never, Joined<Arrays>> {
  using work = new Workspace("concatenate");
  const given = viewsOf(work, arrays, options);
  const flat = (view: View): View =>
    view.reshaped([view.size]) ?? work.plain(view).viewFor(work.operation).with([view.size]);
  const views = options.axis === null ? given.map(flat) : given;
  const { shape } = views[0];
  if (shape.length === 0) throw misfit(work, 0, "an array of at least one axis", views, "Use stack().");
  const axis = requireAxis("concatenate", options.axis ?? 0, shape.length);
  const place = views.findIndex((view) => !sameShape(view.shape, shape.with(axis, view.shape[axis])));
  if (place >= 0) throw misfit(work, place, `of shape ${describeShape(shape)} but for axis ${axis}`, views);
  return join(work, views, axis, options.out) as Result<Out, never, Joined<Arrays>>;
}

/** Joins arrays of one shape along a new axis. */
export function stack<const Arrays extends readonly NDArray[], Out extends DType = never>(
  arrays: Arrays,
  options: JoinOptions<Out> = {},
): Result<Out, never, Joined<Arrays>> {
  using work = new Workspace("stack");
  const views = viewsOf(work, arrays, options);
  const { shape } = views[0];
  const axis = requireAxis("stack", options.axis ?? 0, shape.length + 1);
  const place = views.findIndex((view) => !sameShape(view.shape, shape));
  if (place >= 0) throw misfit(work, place, `of shape ${describeShape(shape)}`, views, "Use pad() or concatenate().");
  const layers = views.map((view) => withNewAxes(view, [axis]));
  return join(work, layers, axis, options.out) as Result<Out, never, Joined<Arrays>>;
}

function viewsOf(work: Workspace, arrays: readonly NDArray[], options: unknown): View[] {
  if (!Array.isArray(arrays) || arrays.length === 0) {
    throw new ArgumentError(work.operation, {
      argument: "arrays",
      expected: "a list of at least one device array",
      received: describeValue(arrays),
      remedy: `Write ${work.operation}([a, b]).`,
    });
  }
  requireOptions(work.operation, options, ["axis", "out"]);
  return Array.from(arrays, (array, place) => work.view(`arrays[${place}]`, array, ANY_ARRAY));
}

function misfit(work: Workspace, place: number, expected: string, views: View[], remedy?: string): ArgumentError {
  const received = `of shape ${describeShape(views[place].shape)}`;
  return new ArgumentError(work.operation, { argument: `arrays[${place}]`, expected, received, remedy });
}

function join(work: Workspace, views: readonly View[], axis: number, out: NDArray | undefined): NDArray {
  const length = views.reduce((sum, { shape }) => sum + shape[axis], 0);
  const result = work.output(out, views[0].shape.with(axis, length), commonType(views));
  const target = result.viewFor(work.operation);
  // Writing one part could spoil another before it is read.
  const isInTheWay = views.some((view) => view.mayOverlap(target));
  const whole = isInTheWay ? work.empty(target.shape, target.dtype).viewFor(work.operation) : target;
  let start = 0;
  for (const view of views) {
    copyElements(whole.sliced(axis, start, view.shape[axis]), view);
    start += view.shape[axis];
  }
  if (isInTheWay) copyElements(target, whole);
  return work.result(result);
}
