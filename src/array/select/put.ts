/** Threads that store to one element would race, so a hash table first finds the last entry for each index. */
import type { In, Out } from "../../compiler/language.js";
import type { AnyFunction } from "../../compiler/signature.js";
import { isComplex, type TypedArray } from "../../dtype.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { requireOptions } from "../arguments.js";
import type { NestedValues } from "../host-data.js";
import { Launcher } from "../launch.js";
import { requireWritable } from "../launch-arguments.js";
import type { NDArray } from "../ndarray.js";
import { onDevice } from "../on-device.js";
import { losesImaginaryPart } from "../promotion.js";
import type { View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import {
  type IndexMode,
  type IndexThread,
  type Indices,
  indicesOnDevice,
  perMode,
  requireMode,
  resolveIndex,
} from "./indices.js";

/** The options of `put`. */
export interface PutOptions {
  /**
   * What becomes of an index outside `a`. With "raise", the default, one from the host is an `ArgumentError`, and one
   * on the device rejects the reads that depend on `a`.
   */
  mode?: IndexMode;
}

/** A slot of the table holds an entry's number plus one, or 0 while it is free. */
function findLastEntries(k: IndexThread, indices: In, length: number, table: Out<"int32">): void {
  const [entry] = k.index;
  const indexOf = (other: number): number => k.resolveIndex(indices[other], k.int32(length));
  const index = indexOf(entry);
  const hash = k.uint32(index) * 0x9e3779b1;
  for (let slot = k.int32((hash ^ (hash >>> 15)) % k.uint32(table.length)); ; slot = (slot + 1) % table.length) {
    const found = k.atomicCompareExchange(table, slot, 0, entry + 1);
    if (found === 0) break;
    if (indexOf(found - 1) === index) {
      k.atomicMax(table, slot, entry + 1);
      break;
    }
  }
}

function putElements(k: IndexThread, a: Out, indices: In, values: In, table: In<"int32">): void {
  const entry = table[k.index[0]] - 1;
  if (entry >= 0) a[k.resolveIndex(indices[entry], a.length)] = values[entry % values.length];
}

const launchersFor = perMode((mode) => {
  const shared = { name: "put", members: { mode, resolveIndex }, unit: "threads" } as const;
  const argumentNames = ["a", "indices", "values", "table"];
  return [
    new Launcher({ ...shared, source: findLastEntries as AnyFunction, checked: false }),
    new Launcher({ ...shared, source: putElements as AnyFunction, checked: mode === "raise", argumentNames }),
  ];
});

/**
 * Overwrites the elements at these indices, which count in C order. The values are repeated as often as it takes.
 * Where an index comes more than once, the last value wins.
 */
export function put(
  a: NDArray,
  indices: Indices,
  values: NDArray | NestedValues | TypedArray,
  options: PutOptions = {},
): void {
  using work = new Workspace("put");
  const target = work.view("a", a, ANY_ARRAY);
  requireWritable("put", "a", target);
  requireOptions("put", options, ["mode"]);
  const mode = requireMode(work, options.mode);
  const apart = (view: View): View => (view.mayOverlap(target) ? work.copy(view).viewFor("put") : view);
  const places = apart(indicesOnDevice(work, indices, a.size, mode));
  const given = onDevice(work, "values", values, a.dtype);
  const source = apart(work.view("values", given, ANY_ARRAY));
  if (isComplex(source.dtype) && !isComplex(a.dtype)) throw losesImaginaryPart("put", "values", a.dtype);
  if (places.size === 0 || source.size === 0) return;

  const table = work.zeros([Math.min(2 * places.size, MAX_ELEMENTS)], "int32");
  const [finder, writer] = launchersFor(mode);
  finder.launch([places.size], [places, a.size, table]);
  writer.launch([table.size], [target, places, source, table]);
}
