import type { Box } from "../../io/boxes.js";

/** Where an object was larger than any halo that the memory allows. Both lists are nearly always empty. */
export interface Uncertainty {
  /** The objects that may differ from those of the whole volume. */
  readonly labels: readonly number[];
  /** The places where voxels may have another label, or lack one. */
  readonly boxes: readonly Box[];
}
