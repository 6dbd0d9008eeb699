import type { Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { requireAxis, requireBoolean, requireOptions } from "../arguments.js";
import { copyElements } from "../elementwise/map.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { Workspace } from "../workspace.js";
import { sortRows } from "./radix.js";

/** The options of `sort` and `argsort`. */
export interface SortOptions {
  /** Default -1, the last. With null the array is flattened first. */
  axis?: number | null;
  /** Reverses the order of unequal elements, so NaN comes first. Default false. */
  descending?: boolean;
}

const numberColumns = libraryKernel(function numberColumns(k, length: Int, columns: Out<"int32">) {
  const [row, column] = k.index;
  columns[row * length + column] = column;
});

/** A sorted copy of a real array, with NaN last. */
export function sort<D extends DType>(a: NDArray<D>, options: SortOptions = {}): NDArray<D> {
  return sortAlong("sort", a, options) as NDArray<D>;
}

/** The indices that would sort the array, with NaN last. Equal elements keep their order. */
export function argsort(a: NDArray, options: SortOptions = {}): NDArray<"int32"> {
  return sortAlong("argsort", a, options) as NDArray<"int32">;
}

function sortAlong(operation: "sort" | "argsort", a: NDArray, options: SortOptions): NDArray {
  using work = new Workspace(operation);
  const given = work.view("a", a);
  requireOptions(operation, options, ["axis", "descending"]);
  const descending = requireBoolean(operation, "descending", options.descending ?? false);
  const view =
    options.axis === null || (given.shape.length === 0 && options.axis === undefined)
      ? work.plain(given).ravel().viewFor(operation)
      : given;
  const axis = requireAxis(operation, options.axis ?? -1, view.shape.length);
  const order = [...[...view.shape.keys()].filter((other) => other !== axis), axis];
  const length = view.shape[axis];

  const rows = work.plain(view.transposed(order));
  const values = operation === "argsort" ? work.empty([view.size], "int32") : undefined;
  if (values?.size) numberColumns.launch([view.size / length, length], length, values);
  const table = sortRows(operation, { keys: rows.ravel(), values }, length, descending);
  const sorted = (table.values ?? table.keys).reshape(rows.shape);
  if (axis === view.shape.length - 1) return work.result(sorted);
  const result = work.empty(view.shape, sorted.dtype);
  copyElements(result.viewFor(operation).transposed(order), sorted.viewFor(operation));
  return work.result(result);
}
