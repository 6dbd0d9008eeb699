import type { NDArray } from "../../array/ndarray.js";
import type { Box } from "../../io/boxes.js";
import { padTo3D, type Shape } from "../../shape.js";

/** A box as the z, y and x of a volume see it. A face is cut if the volume goes on behind it. */
export class Frame {
  readonly box: Box;
  readonly whole: Shape;
  readonly shape: Shape;
  readonly cuts: readonly (readonly [low: boolean, high: boolean])[];

  /** Without `seesCuts`, the box passes for all there is. */
  constructor(box: Box, whole: Shape, seesCuts = true) {
    this.box = box;
    this.whole = whole;
    this.shape = padTo3D(box.shape, 1);
    const cuts = box.start.map(
      (first, axis) => [seesCuts && first > 0, seesCuts && first + box.shape[axis] < whole[axis]] as const,
    );
    this.cuts = padTo3D(cuts, [false, false] as const);
  }

  get isCut(): boolean {
    return this.cuts.flat().includes(true);
  }

  /** Its own z, y and x without the outermost `depths` behind each cut face. */
  interior(depths: readonly number[]): Box {
    const start = this.cuts.map(([low], axis) => (low ? depths[axis] : 0));
    const ends = this.cuts.map(([, high], axis) => this.shape[axis] - (high ? depths[axis] : 0));
    return { start, shape: ends.map((end, axis) => Math.max(end - start[axis], 0)) };
  }

  /** Sets the other voxels in a volume of flags. */
  flagCuts(flags: NDArray<"bool">, depths: readonly number[]): void {
    for (const [axis, [low, high]] of this.cuts.entries()) {
      for (const layer of [low && `:${depths[axis]}`, high && `-${depths[axis]}:`]) {
        if (!layer) continue;
        using face = flags.slice(...Array(axis).fill(":"), layer);
        face.assign(true);
      }
    }
  }
}
