/** The lines over the volumes' panels. */
import type { Triple } from "../html/scene.js";
import type { Panel } from "./panel.js";
import type { Box } from "./space.js";
import { AXES, along, plus } from "./vectors.js";

/** The voxel itself stays clear. */
const GAP_PIXELS = 12;
const ARM_PIXELS = 12;

/** Across a slice, the cursor's lines show where the other two cut it. */
export function drawCursor(panel: Panel, cursor: Triple, within?: Box): void {
  const { camera } = panel;
  const [x, y] = camera.pixelOf(cursor).map((place) => Math.floor(place) + 0.5);
  const arm = GAP_PIXELS + ARM_PIXELS;
  const [left, top] = within ? camera.pixelOf(within.low) : [x - arm, y - arm];
  const [right, bottom] = within ? camera.pixelOf(plus(within.low, within.extents)) : [x + arm, y + arm];
  panel.stroke(within ? "#ffe9a850" : "#ffe9a8c0", [
    [left, y, Math.max(x - GAP_PIXELS, left), y],
    [right, y, Math.min(x + GAP_PIXELS, right), y],
    [x, top, x, Math.max(y - GAP_PIXELS, top)],
    [x, bottom, x, Math.min(y + GAP_PIXELS, bottom)],
  ]);
}

function cornersOf({ low, extents }: Box): Triple[] {
  return [...Array(8).keys()].map((corner) => AXES.map((axis) => low[axis] + ((corner >> axis) & 1) * extents[axis]));
}

export function drawEdges(panel: Panel, box: Box): void {
  const edges = cornersOf(box).flatMap((from, corner) =>
    AXES.filter((axis) => !((corner >> axis) & 1)).map((axis) => [from, plus(from, along(axis), box.extents[axis])]),
  );
  panel.stroke(
    "#ffffff26",
    edges.map((ends) => ends.flatMap((end) => panel.camera.pixelOf(end))),
  );
}
