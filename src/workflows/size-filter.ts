import { requireNumber, ZERO_TO_INFINITY } from "../array/arguments.js";
import { ArgumentError } from "../errors.js";
import type { VoxelBounds } from "../image/label/sizes.js";

export interface SizeOptions {
  /** Objects of fewer voxels are dropped. */
  minSize?: number;
  /** Objects of more voxels are dropped. */
  maxSize?: number;
}

/** Undefined if no object can be dropped. */
export function requireSizeBounds(
  operation: string,
  { minSize, maxSize }: SizeOptions,
  leastByDefault = 0,
): VoxelBounds | undefined {
  const most = requireNumber(operation, "maxSize", maxSize ?? Infinity, ZERO_TO_INFINITY);
  const least = requireNumber(operation, "minSize", minSize ?? Math.min(leastByDefault, most), ZERO_TO_INFINITY);
  if (least <= most) return least > 1 || most < Infinity ? { least, most } : undefined;
  throw new ArgumentError(operation, {
    argument: "minSize",
    expected: `at most \`maxSize\`, ${most}`,
    received: String(least),
  });
}
