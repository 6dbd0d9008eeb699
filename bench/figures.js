// The numbers that a row reports beside its time.
import { voxelsIn } from "./plan.js";

const MOST_COST_PER_VOXEL = 1.5;

/** A value with at most one bound as its target. `met` is undefined without one. */
export function figure(value, unit, { atLeast, atMost } = {}) {
  if (atLeast !== undefined) return { value, unit, target: `>= ${atLeast}`, met: value >= atLeast };
  if (atMost !== undefined) return { value, unit, target: `<= ${atMost}`, met: value <= atMost };
  return { value, unit };
}

/** `scale` is how many times more voxels we had than the peer. */
export function speedUp(ours, peer, atLeast, scale = 1) {
  const unit = scale === 1 ? "x faster" : "x faster per voxel";
  return figure((scale * peer.timing.median) / ours.timing.median, unit, { atLeast });
}

export const isSpeedUp = ({ unit }) => unit.startsWith("x faster");

/** How a time on `image` compares with that of `work` on the cube, which is taken now, under the same conditions. */
export async function costAgainstCube({ stopwatch }, { timing }, work, { image, cube }) {
  const onCube = await stopwatch.time(() => work(cube));
  const cost = timing.median / voxelsIn(image.shape) / (onCube.timing.median / voxelsIn(cube.shape));
  return figure(cost, "x the cube's cost per voxel", { atMost: MOST_COST_PER_VOXEL });
}
