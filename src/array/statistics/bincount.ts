import type { In, Thread } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { requireNumber, requireOptions, wholeFrom } from "../arguments.js";
import { extrema } from "../extrema.js";
import { counterOf } from "../histogram.js";
import type { NDArray } from "../ndarray.js";
import { Workspace } from "../workspace.js";
import type { Counted } from "./histogram.js";
import { weighBins } from "./weights.js";

/** The options of `bincount`. */
export interface BincountOptions<Weight extends DType = DType> {
  /** What each element adds to its bin, in place of 1. */
  weights?: NDArray<Weight>;
  /** The least length of the result. Default 0. */
  minlength?: number;
}

const countValues = counterOf(function ownValue(k: Thread, item: number, values: In): number {
  return k.int32(values[item]);
});

/** How often each whole number from 0 on occurs in a list. A negative element is an `ArgumentError`. */
export async function bincount<Weight extends DType = never>(
  x: NDArray,
  options: BincountOptions<Weight> = {},
): Promise<NDArray<NoInfer<Counted<Weight>>>> {
  using work = new Workspace("bincount");
  const values = work.copy(work.view("x", x, { ranks: [1, 1], integer: true }));
  requireOptions("bincount", options, ["weights", "minlength"]);
  const minlength = requireNumber("bincount", "minlength", options.minlength ?? 0, wholeFrom(0, MAX_ELEMENTS));
  const weights =
    options.weights === undefined ? undefined : work.copy(work.view("weights", options.weights, { shape: x.shape }));

  const { least = 0, greatest = -1 } = (await extrema(values)) ?? {};
  if (least < 0 || greatest >= MAX_ELEMENTS) {
    throw new ArgumentError("bincount", {
      argument: "x",
      expected: `from 0 to ${MAX_ELEMENTS - 1}`,
      received: `from ${least} to ${greatest}`,
      remedy: "To count any values, use unique() with `returnCounts`.",
    });
  }
  const bins = Math.max(Number(greatest) + 1, minlength);
  const counts = weights
    ? weighBins(work, values.astype("int32"), weights, bins)
    : countValues(work.device, x.size, bins, values);
  return work.result(counts as NDArray<Counted<Weight>>);
}
