import type { Device } from "./device.js";
import type { Storage } from "./engine.js";

/** The safety net for arrays that are lost without being disposed of. It runs late, or never. */
const abandoned = new FinalizationRegistry<Lease>((lease) => lease.end());

/** One array's hold on its storage. Scopes keep leases rather than arrays, so that a lost array can be collected. */
export class Lease {
  /** Undefined once the array is disposed of. */
  storage: Storage | undefined;
  owner: Device;

  constructor(array: object, storage: Storage, owner: Device) {
    storage.retain();
    this.storage = storage;
    this.owner = owner;
    owner.leases.add(this);
    abandoned.register(array, this, this);
  }

  moveTo(owner: Device): void {
    this.owner.leases.delete(this);
    this.owner = owner;
    owner.leases.add(this);
  }

  end(): void {
    this.storage?.release();
    this.storage = undefined;
    this.owner.leases.delete(this);
    abandoned.unregister(this);
  }
}
