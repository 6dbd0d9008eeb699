/** Tables that stay on a device between transforms. They belong to no scope, and do not count as live arrays. */
import { type Engine, Storage } from "../array/engine.js";
import { NDArray } from "../array/ndarray.js";
import { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import { type DType, itemSize } from "../dtype.js";

export const MOST_TABLES = 256;
const MOST_BYTES = 128 * 2 ** 20;

const bytesIn = ({ size, dtype }: View): number => size * itemSize(dtype);

class TableCache {
  /** The one that was used longest ago comes first. */
  readonly #tables = new Map<string, View>();
  #bytes = 0;

  find(key: string): View | undefined {
    const table = this.#tables.get(key);
    if (!table) return undefined;
    this.#tables.delete(key);
    this.#tables.set(key, table);
    if (!table.storage.engine.backend.isSpoilt?.(table.storage.buffer)) return table;
    this.#drop(key, table);
    return undefined;
  }

  add(key: string, table: View): void {
    table.storage.retain();
    this.#tables.set(key, table);
    this.#bytes += bytesIn(table);
    for (const [oldKey, old] of this.#tables) {
      if (this.#tables.size <= MOST_TABLES && this.#bytes <= MOST_BYTES) return;
      this.#drop(oldKey, old);
    }
  }

  #drop(key: string, table: View): void {
    this.#tables.delete(key);
    this.#bytes -= bytesIn(table);
    table.storage.release();
  }
}

const caches = new WeakMap<Engine, TableCache>();

/** The table of this name, which `fill` writes if it is new. It lasts as long as `work`, even if the cache drops it. */
export function cachedTable<D extends DType>(
  work: Workspace,
  name: string,
  dtype: D,
  length: number,
  fill: (table: View<D>) => void,
): View<D> {
  const { engine } = work.device;
  const cache = caches.get(engine) ?? new TableCache();
  caches.set(engine, cache);
  const key = `${name} ${dtype}`;
  const known = cache.find(key) as View<D> | undefined;
  const table = known ?? allocateUncounted(work, dtype, length);
  // The array is made only for its hold on the storage, which ends with the workspace's scope.
  new NDArray(table, work.device);
  if (known) return known;
  fill(table);
  cache.add(key, table);
  return table;
}

function allocateUncounted<D extends DType>({ operation, device }: Workspace, dtype: D, length: number): View<D> {
  const bytes = length * itemSize(dtype);
  const buffer = bytes <= device.largestArrayBytes ? device.engine.backend.allocate(bytes) : undefined;
  if (buffer === undefined) throw device.engine.outOfMemory(operation, bytes);
  return new View(new Storage(device.engine, buffer, 0), dtype, [length]);
}
