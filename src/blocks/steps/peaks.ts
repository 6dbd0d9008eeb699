/** The peaks in one block. */
import { gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { OutOfMemoryError } from "../../errors.js";
import { asVolume, unravel } from "../../image/volume.js";
import type { Box } from "../../io/boxes.js";
import { describeShape, padTo3D, sizeOf } from "../../shape.js";
import { grown, placesInVolume, placeTest } from "../boxes.js";
import { Frame } from "../objects/frame.js";
import { rivalry, sortPeaks } from "../objects/sure-peaks.js";
import { mostVoxels } from "../plan/memory.js";
import { costOf, type Needs } from "../plan/options.js";
import type { BlockWork, StepContext } from "./context.js";
import type { StepOf } from "./descriptions.js";

const flagInside = libraryKernel(
  function flagInside(
    k,
    places: In<"int32">,
    shape: readonly Int[],
    lows: readonly Int[],
    ends: readonly Int[],
    flags: Out<"bool">,
  ) {
    const point = k.unravel(places[k.index[0]], shape);
    flags[k.index[0]] = k.int32(point.every((at, axis) => at >= lows[axis] && at < ends[axis]));
  },
  { helpers: { unravel } },
);

/** The border is the volume's, not the block's. */
function flagsWithinBorder(
  places: NDArray<"int32">,
  { box, whole, shape }: Frame,
  border: readonly number[],
): NDArray<"bool"> {
  const [start, sides] = [padTo3D(box.start, 0), padTo3D(whole, 1)];
  const lows = border.map((width, axis) => Math.min(width, sides[axis]) - start[axis]);
  const ends = border.map((width, axis) => Math.max(sides[axis] - width, 0) - start[axis]);
  const flags = places.device.allocate("peakLocalMax", places.shape, "bool");
  flagInside.launch(places.shape, places, shape, lows, ends, flags);
  return flags;
}

export function peakNeeds(step: Pick<StepOf<"peaks">, "minDistance" | "spacing">, ndim: number): Needs {
  return {
    halo: rivalry(step)
      .slice(-ndim)
      .map((radius) => 2 * radius),
    bytes: 24,
  };
}

export async function peaksOfBlock(context: StepContext, step: StepOf<"peaks">, block: number): Promise<BlockWork> {
  const { input, grid, memory } = context;
  const core = grid.boxOf(block);
  let { halo, bytes } = peakNeeds(step, grid.shape.length);
  let box: Box = grown(core, halo, grid.shape);
  let load = await input.fetch(box);
  return async (outer) => {
    for (;;) {
      using scope = outer.scope();
      const [volume, frame] = [asVolume(await load(scope)), new Frame(box, grid.shape)];
      const admit = (places: NDArray<"int32">): NDArray<"bool"> => flagsWithinBorder(places, frame, step.border);
      const search = { ...step, pNorm: step.pNorm ?? Infinity, border: [0, 0, 0], numPeaks: Infinity, admit };
      const { sure, doubtful } = await sortPeaks(volume, search, frame);
      const isInCore = placeTest(
        { ...core, start: core.start.map((first, axis) => first - box.start[axis]) },
        box.shape,
      );
      if (!doubtful.some(isInCore)) {
        const own = sure.filter(isInCore);
        return { keys: placesInVolume(own, box, grid.shape), heights: await gather(volume, scope.array(own)).read() };
      }
      halo = halo.map((width) => 2 * width);
      box = grown(core, halo, grid.shape);
      if (sizeOf(box.shape) > mostVoxels(scope, memory, costOf(input, bytes))) {
        const problem = `A plateau in the block at ${describeShape(core.start)} is larger than the memory holds`;
        throw new OutOfMemoryError("peakLocalMax", `${problem}. Raise the threshold above it, or allow more memory.`);
      }
      load = await input.fetch(box);
    }
  };
}
