import type { Thread } from "../compiler/language.js";
import { ceilDivide, roundUp } from "../shape.js";
import type { Device } from "./device.js";

const LEAST_SHARE = 4096;
/** These groups are light, so a GPU runs this many times more of them at once than of heavy ones. */
const GROUPS_PER_SLOT = 4;

/** How a pass over `length` elements is dealt out: the number of groups, and the elements for each. */
export function shareOut(device: Device, length: number): { groups: number; share: number } {
  const even = ceilDivide(length, GROUPS_PER_SLOT * device.capabilities.residentGroups);
  const share = Math.max(roundUp(even, 1024), LEAST_SHARE);
  return { groups: ceilDivide(length, share), share };
}

/** Kernel helper: the begin and end of this group's share. */
export function ownShare(k: Thread, share: number, length: number): [number, number] {
  const begin = k.group[0] * share;
  return [begin, begin + Math.min(length - begin, share)];
}
