/** The pairs of pieces that touch across the far faces of one block. */
import { type Box, indicesIn } from "../../io/boxes.js";
import { padTo3D, type Shape, sizeOf } from "../../shape.js";
import { grown } from "../boxes.js";
import { paintedImage } from "../labels/paint.js";
import type { BlockWork, StepContext } from "./context.js";
import type { StepOf } from "./descriptions.js";

/** The steps across a face to a neighbour, within a box of three axes. */
function stepsAcross(axis: number, connectivity: number): number[][] {
  const box = { start: [-1, -1, -1].with(axis, 1), shape: [3, 3, 3].with(axis, 1) };
  return [...indicesIn(box)].filter((step) => step.filter((move) => move !== 0).length <= connectivity);
}

function addPairs(pieces: Int32Array, shape: Shape, step: readonly number[], partners: Map<number, Set<number>>): void {
  const [lows, ends] = [
    step.map((move) => Math.max(-move, 0)),
    step.map((move, axis) => shape[axis] - Math.max(move, 0)),
  ];
  const offset = (step[0] * shape[1] + step[1]) * shape[2] + step[2];
  let [lastOwn, lastOther] = [0, 0];
  for (let z = lows[0]; z < ends[0]; z++) {
    for (let y = lows[1]; y < ends[1]; y++) {
      for (let place = (z * shape[1] + y) * shape[2] + lows[2], left = ends[2] - lows[2]; left > 0; left--, place++) {
        const own = pieces[place];
        const other = pieces[place + offset];
        if (own === 0 || other === 0 || (own === lastOwn && other === lastOther)) continue;
        partners.set(own, (partners.get(own) ?? new Set<number>()).add(other));
        lastOwn = own;
        lastOther = other;
      }
    }
  }
}

export async function seamsOfBlock(
  context: StepContext,
  { pieces, connectivity }: StepOf<"seams">,
  block: number,
): Promise<BlockWork> {
  const { grid } = context;
  const image = paintedImage(context, pieces, "int32");
  const core = grid.boxOf(block);
  const wide = grown(
    core,
    core.shape.map(() => Number(connectivity > 1)),
    grid.shape,
  );
  const partners = new Map<number, Set<number>>();
  for (const [axis, length] of core.shape.entries()) {
    const end = core.start[axis] + length;
    if (end === grid.shape[axis]) continue;
    const seam: Box = { start: wide.start.with(axis, end - 1), shape: wide.shape.with(axis, 2) };
    const values = new Int32Array(sizeOf(seam.shape));
    await image.readBox(seam, values);
    for (const step of stepsAcross(3 - core.shape.length + axis, connectivity))
      addPairs(values, padTo3D(seam.shape, 1), step, partners);
  }
  const pairs = Int32Array.from([...partners].flatMap(([own, others]) => [...others].flatMap((other) => [own, other])));
  return async () => ({ pairs });
}
