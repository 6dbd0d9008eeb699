/** How many voxels may be worked on at once. */
import { totalmem } from "node:os";
import type { DeviceInfo } from "../../backends/contract.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { parseBytes } from "./bytes.js";

/** Of a stated limit, the program itself and the table of objects take this share, up to `MOST_RESERVE`. */
const RESERVE_SHARE = 0.4;
const MOST_RESERVE = 2 ** 30;
/** Other programs need some of the card and of the machine too. */
const SHARES = { device: 0.8, host: 0.6 };
/** WebGPU does not tell how much there is. */
const UNTOLD_BYTES = 4 * 2 ** 30;

/** Bytes per voxel. */
export interface Cost {
  readonly device: number;
  readonly host: number;
}

export function requireMemory(operation: string, memory: unknown): number | undefined {
  const bytes = typeof memory === "string" ? parseBytes(memory) : memory;
  if (memory === undefined || (typeof bytes === "number" && bytes >= 1 && bytes < Infinity)) return bytes as number;
  const problem = { expected: 'a number of bytes, or a size such as "512M" or "2G"', received: describeValue(memory) };
  throw new ArgumentError(operation, { argument: "memory", ...problem });
}

/** A container or a batch job may have less than the machine. */
export function hostBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

/** `memory` bounds the device and the host alike. Without it, their sizes do. */
export function mostVoxels(device: DeviceInfo, memory: number | undefined, cost: Cost): number {
  const usable =
    memory === undefined ? SHARES.host * hostBytes() : memory - Math.min(RESERVE_SHARE * memory, MOST_RESERVE);
  const onDevice = Math.min(
    SHARES.device * (device.memoryBytes ?? UNTOLD_BYTES),
    memory === undefined ? Infinity : usable,
  );
  const onHost = cost.host + (device.kind === "cpu" ? cost.device : 0);
  return Math.floor(Math.min(onDevice / cost.device, usable / onHost, device.largestArrayBytes / 8, MAX_ELEMENTS));
}
