import type { NDArray } from "../../array/ndarray.js";
import type { Capabilities } from "../../backends/contract.js";
import type { FloatType } from "../../dtype.js";

/** Whether the GPU shapes' full tiles fit. WebGPU promises only 16 KiB, although most adapters have twice that. */
export function hasRoomForTiles({ sharedBytes }: Capabilities): boolean {
  return sharedBytes >= 30 * 1024;
}

/** A filter along one axis, from its centre outwards. An odd one has the opposite weights before the centre. */
export interface AxisFilter {
  readonly weights: Float64Array;
  readonly isOdd: boolean;
}

/** One trip through memory, which filters along one axis or several. Both arrays are volumes. */
export interface Pass {
  readonly worksInPlace: boolean;
  run(source: NDArray, target: NDArray<FloatType>): void;
}
