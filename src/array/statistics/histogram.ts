import type { Float, In, Out } from "../../compiler/language.js";
import { type DType, type FloatType, isFloat } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { isListOf, NOT_NAN, requireBoolean, requireOptions, wholeFrom } from "../arguments.js";
import { libraryKernel } from "../kernel.js";
import { NDArray } from "../ndarray.js";
import { max, min } from "../reduce/extremes.js";
import type { Summed } from "../reduce/sums.js";
import type { View } from "../view.js";
import { Workspace } from "../workspace.js";
import { countInBins, countInEvenBins, evenEdges, findBin, limitsFor, roundingOf } from "./bins.js";
import { weighBins } from "./weights.js";

/** The options of `histogram`. */
export interface HistogramOptions<Weight extends DType = DType, IsDensity extends boolean = boolean> {
  /** The number of even bins, or the edges of any bins. Default 10. */
  bins?: number | ArrayLike<number> | NDArray;
  /** The outer edges of even bins. Default: the least and the greatest element. */
  range?: readonly [number, number];
  /** What each element adds to its bin, in place of 1. */
  weights?: NDArray<Weight>;
  /** Whether the result is scaled so that its integral is 1. Default false. */
  density?: IsDensity;
}

/** What `histogram` gives. */
export interface HistogramResult<Count extends DType = DType, Edge extends FloatType = FloatType> {
  /** Each bin's count, weight or density. */
  readonly hist: NDArray<Count>;
  /** One more than there are bins. */
  readonly binEdges: NDArray<Edge>;
}

/** The dtype of counts, with weights of this dtype or with none. */
export type Counted<Weight extends DType> = [Weight] extends [never] ? "int32" : Summed<Weight>;
type FloatFor<D extends DType> = "float64" extends D ? "float64" : "float32";

const BIN_COUNT = wholeFrom(1, 2 ** 24);

const listBins = libraryKernel(
  function listBins(k, values: In, limits: In, scale: Float, keys: Out<"int32">) {
    keys[k.index[0]] = k.findBin(k.index[0], values, limits, scale);
  },
  { helpers: { findBin } },
);

function refusal(argument: string, expected: string, received: string, remedy?: string): ArgumentError {
  return new ArgumentError("histogram", { argument, expected, received, remedy });
}

async function readNumbers(array: NDArray): Promise<number[]> {
  return Array.from<number | bigint, number>(await array.read(), Number);
}

function requireEdges(bins: unknown): number[] {
  const edges = ArrayBuffer.isView(bins) ? Array.from(bins as Float64Array, Number) : bins;
  if (isListOf(edges, NOT_NAN.holds) && edges.length > 1 && !edges.some((edge, place) => edge < edges[place - 1]))
    return [...edges];
  throw refusal("bins", `${BIN_COUNT.expected}, or two or more edges that do not decrease`, describeValue(edges));
}

async function rangeOf(values: NDArray): Promise<number[]> {
  const [first, last] = (await Promise.all([min(values), max(values)].map(readNumbers))).flat();
  if (Number.isFinite(first) && Number.isFinite(last)) return [first, last];
  throw refusal("a", "finite, to give the range", `from ${first} to ${last}`, "Set `range`.");
}

function edgesOver([first, last]: readonly number[], bins: number, dtype: DType, isFromData: boolean): number[] {
  // NumPy works out the edges in the precision of the two ends, and then rounds them to that of the data.
  const asData = roundingOf(dtype);
  const asEnds = isFromData ? asData : Number;
  if (first === last) [first, last] = [asEnds(first - 0.5), asEnds(last + 0.5)];
  const edges = evenEdges(first, last, bins, asEnds).map((edge) => asData(edge));
  if (edges.every((edge, place) => place === 0 || edge > edges[place - 1])) return edges;
  const expected = `few enough to have different edges from ${first} to ${last}`;
  throw refusal("bins", expected, String(bins), "Use fewer, or another `range`.");
}

/**
 * How many elements lie in each bin. A bin holds its lower edge, and the last one its upper edge too. NaN and elements
 * outside the edges are left out. If the range is to come from the data, NaN or infinity is an `ArgumentError`.
 */
export async function histogram<A extends DType, Weight extends DType = never, IsDensity extends boolean = false>(
  a: NDArray<A>,
  options: HistogramOptions<Weight, IsDensity> = {},
): Promise<NoInfer<HistogramResult<IsDensity extends true ? FloatFor<A | Weight> : Counted<Weight>, FloatFor<A>>>> {
  using work = new Workspace("histogram");
  const source = work.view("a", a);
  requireOptions("histogram", options, ["bins", "range", "weights", "density"]);
  const { bins = 10, range } = options;
  const weighting =
    options.weights === undefined ? undefined : work.view("weights", options.weights, { shape: a.shape });
  const density = requireBoolean("histogram", "density", options.density ?? false);
  if (
    range !== undefined &&
    !(isListOf(range as unknown, Number.isFinite) && range.length === 2 && range[0] <= range[1])
  )
    throw refusal("range", "two finite numbers, the lower one first", describeValue(range));

  const isCount = typeof bins === "number" && BIN_COUNT.holds(bins);
  const isFromData = isCount && !range && a.size > 0;
  const isAwaited = isFromData || bins instanceof NDArray;
  const hold = (view: View): NDArray => (isAwaited ? work.copy(view) : work.plain(view));
  const [values, weights] = [hold(source), weighting && hold(weighting)];
  const edges = isCount
    ? edgesOver(isFromData ? await rangeOf(values) : (range ?? [0, 1]), bins, a.dtype, isFromData)
    : requireEdges(
        bins instanceof NDArray ? await readNumbers(work.plain(work.view("bins", bins, { ranks: [1, 1] }))) : bins,
      );
  let hist: NDArray;
  if (weights) {
    const keys = work.empty([a.size], "int32");
    listBins.launch([a.size], values, ...limitsFor(values, edges), keys);
    hist = weighBins(work, keys, weights, edges.length - 1);
  } else {
    hist = (isFromData && isFloat(a.dtype) ? countInEvenBins : countInBins)(values, edges);
  }

  const edgeType = a.dtype === "float64" ? "float64" : "float32";
  if (density) {
    const counts = await readNumbers(hist);
    const total = counts.reduce((sum, count) => sum + count);
    const densities = counts.map((count, bin) => count / (edges[bin + 1] - edges[bin]) / total);
    hist = work.upload(densities, hist.dtype === "float64" ? "float64" : edgeType);
  }
  const binEdges = work.upload(edges, edgeType);
  return { hist: work.result(hist), binEdges: work.result(binEdges) } as never;
}
