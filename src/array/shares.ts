import type { Thread } from "../compiler/language.js";
import { ceilDivide, roundUp } from "../shape.js";
import type { Device } from "./device.js";

const LEAST_SHARE = 4096;
/** Several waves of groups, so that the last one leaves little of the device idle. */
const WAVES = 16;

/** How a pass over `length` elements is dealt out: the number of groups, and the elements for each. */
export function shareOut(device: Device, length: number): { groups: number; share: number } {
  const share = roundUp(ceilDivide(length, WAVES * device.capabilities.residentGroups) || 1, LEAST_SHARE);
  return { groups: ceilDivide(length, share), share };
}

/** Kernel helper: the begin and end of this group's share. */
export function ownShare(k: Thread, share: number, length: number): [number, number] {
  const begin = k.group[0] * share;
  return [begin, begin + Math.min(length - begin, share)];
}
