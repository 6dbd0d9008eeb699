import type { Device } from "./device.js";
import type { Storage } from "./engine.js";

/** The safety net for arrays that are lost without being disposed of. It runs late, or never. */
const abandoned = new FinalizationRegistry<Lease>((lease) => lease.end());

/** Watching an array costs more than a small operation, so it waits for the caller to yield. Nothing is freed before. */
const toWatch = new Map<Lease, object>();
let isWatchQueued = false;

/** One array's hold on its storage. Scopes keep leases rather than arrays, so that a lost array can be collected. */
export class Lease {
  /** Undefined once the array is disposed of. */
  storage: Storage | undefined;
  owner: Device;
  #isWatched = false;

  constructor(array: object, storage: Storage, owner: Device) {
    storage.retain();
    this.storage = storage;
    this.owner = owner;
    this.moveTo(array, owner);
  }

  moveTo(array: object, owner: Device): void {
    this.owner.leases.delete(this);
    this.owner = owner;
    owner.leases.add(this);
    // An operation's own arrays cannot be lost.
    if (this.#isWatched || owner.isScratch) return;
    this.#isWatched = true;
    toWatch.set(this, array);
    if (!isWatchQueued) queueMicrotask(startWatching);
    isWatchQueued = true;
  }

  end(): void {
    this.storage?.release();
    this.storage = undefined;
    this.owner.leases.delete(this);
    if (this.#isWatched && !toWatch.delete(this)) abandoned.unregister(this);
  }
}

function startWatching(): void {
  for (const [lease, array] of toWatch) abandoned.register(array, lease, lease);
  toWatch.clear();
  isWatchQueued = false;
}
