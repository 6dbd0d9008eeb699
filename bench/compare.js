// The usual course of a row: time us, then the peer, then check one result against the other.
import { speedUp } from "./figures.js";
import { demandOf } from "./floor.js";
import { moveToHost } from "./host.js";
import { describeShape, voxelsIn } from "./plan.js";

/** What a row reports of a measurement when there is nothing to compare it with. */
export function alone({ timing, kernels }) {
  return { timing, kernels, figures: [] };
}

/**
 * Runs the peer's `task` on `args`. `check(ours, theirs)` judges the results, and `target` is the least speed-up.
 * `multiplyAdds` counts the arithmetic of work that is more than moving its bytes.
 */
export async function withPeer({ peer }, ours, { task, args, check, target, scale, multiplyAdds }) {
  const own = { ...alone(ours), demand: demandOf(args, ours.result, multiplyAdds) };
  if (!peer) return own;
  const { result, ...theirs } = await peer.time(task, args);
  if (theirs.lacks) return { ...own, note: `the peer and the check are skipped: Python lacks ${theirs.lacks}` };
  const figures = [speedUp(ours, theirs, target, scale)];
  return { ...own, peer: theirs, note: theirs.note, figures, check: check(ours.result, result) };
}

/** For slow peers: `ours` came from `work(full)`, while the peer's time and the check are those of `small`. */
export async function withPeerPerVoxel(bench, ours, { work, full, small, ...comparison }) {
  const scale = voxelsIn(full.image.shape) / voxelsIn(small.image.shape);
  if (scale === 1 || !bench.peer) return await withPeer(bench, ours, { ...comparison, args: full });
  const result = await moveToHost(await work(small));
  const row = await withPeer(bench, { ...ours, result }, { ...comparison, args: small, scale });
  const [fullShape, smallShape] = [full, small].map(({ image }) => describeShape(image.shape));
  const note = `we are timed at ${fullShape}; the peer's time and the check are at ${smallShape}`;
  return { ...row, note, demand: demandOf(full, ours.result, comparison.multiplyAdds) };
}
