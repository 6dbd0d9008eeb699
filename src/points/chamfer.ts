import { requireBoolean, requireOptions } from "../array/arguments.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { mean } from "../array/reduce/moments.js";
import { Workspace } from "../array/workspace.js";
import type { In, Out } from "../compiler/language.js";
import type { FloatType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { borrowCloud } from "./cloud.js";
import { findNearest } from "./nearest/search.js";
import { buildTree } from "./tree/build.js";
import type { Tree } from "./tree/layout.js";

/** The options of `chamferDistance`. */
export interface ChamferOptions {
  /** Whether the means are of squared distances. Default false. */
  squared?: boolean;
}

const listTerms = libraryKernel(
  function listTerms(k, distances: In<FloatType>, order: In<"int32">, terms: Out<FloatType>) {
    const distance = distances[order[k.index[0]]];
    terms[k.index[0]] = k.squared ? distance * distance : distance;
  },
  { constants: { squared: false } },
);

async function meanDistance(work: Workspace, from: Tree, to: Tree, squared: boolean): Promise<number> {
  const { distances } = findNearest(work.operation, to, from, { count: 1 });
  const terms = work.empty([from.present], distances.dtype);
  listTerms.with({ squared }).launch(terms.shape, distances, from.order, terms);
  return await mean(terms).item();
}

/**
 * The mean distance from a point of `a` to the nearest one of `b`, plus that from `b` to `a`. Missing points are left
 * out, and a cloud with none left is an `ArgumentError`.
 */
export async function chamferDistance(a: NDArray, b: NDArray, options: ChamferOptions = {}): Promise<number> {
  using work = new Workspace("chamferDistance");
  const { operation } = work;
  const clouds = { a: borrowCloud(work, "a", a), b: borrowCloud(work, "b", b) };
  requireOptions(operation, options, ["squared"]);
  const squared = requireBoolean(operation, "squared", options.squared ?? false);
  const isMixed = clouds.a.dtype !== clouds.b.dtype;

  const trees: Tree[] = [];
  for (const [argument, cloud] of Object.entries(clouds)) {
    const tree = await buildTree(operation, isMixed ? cloud.astype("float64") : cloud);
    if (tree.present === 0) {
      const received = cloud.size === 0 ? "empty" : "one whose points are all NaN or infinite";
      throw new ArgumentError(operation, { argument, expected: "a cloud of at least one point", received });
    }
    trees.push(tree);
  }
  const [there, back] = await Promise.all(
    trees.map((from, side) => meanDistance(work, from, trees[1 - side], squared)),
  );
  return there + back;
}
