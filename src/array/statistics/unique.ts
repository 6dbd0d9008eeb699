import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { requireBoolean, requireOptions } from "../arguments.js";
import { placesOfNonzero } from "../compact.js";
import { gather } from "../index-lists.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { argsort, sort } from "../order/sort.js";
import { cumsum } from "../reduce/cumsum.js";
import { Workspace } from "../workspace.js";

/** The options of `unique`. Each is false by default, and with any of them the result is `{ values, ... }`. */
export interface UniqueOptions {
  /** Adds `index`: where each value first occurs, in C order. */
  returnIndex?: boolean;
  /** Adds `inverse`: each element's place among the values, in the shape of the array. */
  returnInverse?: boolean;
  /** Adds `counts`: how often each value occurs. */
  returnCounts?: boolean;
}

type Extra<Options, Flag extends string, Name extends string> = Options extends { [Key in Flag]: true }
  ? { readonly [Key in Name]: NDArray<"int32"> }
  : { readonly [Key in Name]?: NDArray<"int32"> };

type UniqueParts<D extends DType, Options> = { readonly values: NDArray<D> } & Extra<Options, "returnIndex", "index"> &
  Extra<Options, "returnInverse", "inverse"> &
  Extra<Options, "returnCounts", "counts">;

/** The values alone, unless more is asked for. */
export type UniqueResult<D extends DType, Options> = Options extends { [Flag in keyof Options]: false | undefined }
  ? NDArray<D>
  :
      | UniqueParts<D, Options>
      | (Options extends { returnIndex: true } | { returnInverse: true } | { returnCounts: true } ? never : NDArray<D>);

const FLAGS = ["returnIndex", "returnInverse", "returnCounts"] as const;

const flagFirsts = libraryKernel(function flagFirsts(k, sorted: In, isFirst: Out<"bool">) {
  const [i] = k.index;
  const before = sorted[Math.max(i - 1, 0)];
  // Only NaN comes after NaN.
  isFirst.set(i, i === 0 || (sorted[i] !== before && !k.isNaN(before)));
});

const invertOrder = libraryKernel(function invertOrder(
  k,
  order: In<"int32">,
  firstsSoFar: In<"int32">,
  inverse: Out<"int32">,
) {
  inverse[order[k.index[0]]] = firstsSoFar[k.index[0]] - 1;
});

const measureRuns = libraryKernel(function measureRuns(k, starts: In<"int32">, end: Int, counts: Out<"int32">) {
  const [run] = k.index;
  counts[run] = (run + 1 < starts.length ? starts[run + 1] : end) - starts[run];
});

/** The different elements, ascending. All NaNs count as one, which comes last. */
export async function unique<D extends DType, const Options extends UniqueOptions = Record<never, never>>(
  a: NDArray<D>,
  options: Options = {} as Options,
): Promise<UniqueResult<D, Options>> {
  using work = new Workspace("unique");
  const flat = work.plain(work.view("a", a)).ravel();
  requireOptions("unique", options, FLAGS);
  const [withIndex, withInverse, withCounts] = FLAGS.map((flag) =>
    requireBoolean("unique", flag, options[flag] ?? false),
  );

  const order = withIndex || withInverse ? argsort(flat) : undefined;
  const sorted = order ? gather(flat, order) : sort(flat);
  const isFirst = work.empty(flat.shape, "bool");
  flagFirsts.launch(flat.shape, sorted, isFirst);
  const starts = await placesOfNonzero(isFirst);

  const parts: Record<string, NDArray> = { values: gather(sorted, starts) };
  if (order && withIndex) parts.index = gather(order, starts);
  if (order && withInverse) {
    const inverse = work.empty(a.shape, "int32");
    invertOrder.launch(flat.shape, order, cumsum(isFirst, { dtype: "int32" }), inverse);
    parts.inverse = inverse;
  }
  if (withCounts) {
    const counts = work.empty(starts.shape, "int32");
    measureRuns.launch(starts.shape, starts, a.size, counts);
    parts.counts = counts;
  }
  for (const part of Object.values(parts)) work.result(part);
  return (order || withCounts ? parts : parts.values) as UniqueResult<D, Options>;
}
