import type { DType } from "../dtype.js";
import type { Shape } from "../shape.js";
import { copyElements } from "./elementwise/map.js";
import type { NDArray } from "./ndarray.js";
import type { View } from "./view.js";
import type { Workspace } from "./workspace.js";

interface Output {
  readonly out: NDArray | undefined;
  readonly shape: Shape;
  readonly dtype: DType;
  /** What is still being read while the result is written. */
  readonly inputs: readonly View[];
  /** Set if `write` takes only a plain array of this very dtype. */
  readonly needsPlain?: boolean;
}

/** Has `write` fill an operation's result, by way of a temporary array if the caller's `out` will not do for it. */
export function writeResult<Out extends DType>(
  work: Workspace,
  { out, shape, dtype, inputs, needsPlain }: Output,
  write: (target: View) => void,
): NDArray<Out> {
  const result = work.output(out, shape, dtype);
  const view = result.viewFor(work.operation);
  const isUnfit = needsPlain && (view.layout !== "plain" || view.dtype !== dtype);
  const needsDetour = isUnfit || inputs.some((input) => input.mayOverlap(view));
  const target = needsDetour ? work.empty(shape, dtype).viewFor(work.operation) : view;
  if (view.size > 0) write(target);
  if (needsDetour) copyElements(view, target);
  return work.result(result as NDArray<Out>);
}
