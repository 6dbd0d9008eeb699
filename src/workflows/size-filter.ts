import { type NumberRule, requireNumber } from "../array/arguments.js";
import { ArgumentError } from "../errors.js";
import type { VoxelBounds } from "../image/label/sizes.js";

export interface SizeOptions {
  /** Objects of fewer voxels are dropped. */
  minSize?: number;
  /** Objects of more voxels are dropped. */
  maxSize?: number;
}

const SIZE: NumberRule = { expected: "a number of 0 or more", holds: (value) => value >= 0 };

/** Undefined if no object can be dropped. */
export function requireSizeBounds(
  operation: string,
  { minSize, maxSize }: SizeOptions,
  leastByDefault = 0,
): VoxelBounds | undefined {
  const most = requireNumber(operation, "maxSize", maxSize ?? Infinity, SIZE);
  const least = requireNumber(operation, "minSize", minSize ?? Math.min(leastByDefault, most), SIZE);
  if (least <= most) return least > 1 || most < Infinity ? { least, most } : undefined;
  throw new ArgumentError(operation, {
    argument: "minSize",
    expected: `at most \`maxSize\`, ${most}`,
    received: String(least),
  });
}
