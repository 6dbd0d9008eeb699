/** Points as layers: in the volumes' space, or as clouds in a view of their own. */

import { COLOURS } from "../../io/column-names.js";
import { bulkOf } from "../../points/bulk.js";
import { isPresentAt } from "../../points/cloud.js";
import { frameCloud } from "../clouds/framing.js";
import type { Blocks } from "./blocks.js";
import type { Content } from "./content.js";
import { rangeOf } from "./levels.js";
import type { PointSet } from "./point-sets.js";
import { scatter } from "./scatter.js";
import type { Clouds, Grid, PointLayer } from "./scene.js";

/** For all layers together. */
const MOST_POINTS = 2_000_000;
/** Offsets stay float64 if float32 would move a point by more: a tenth of a millimetre, in metres. */
const TOLERANCE = 1e-4;

type Frame = Pick<Grid, "size" | "spacing">;

/** `frame` is that of the first volume, if there is one. */
export async function pointLayers(
  { points, notes }: Content,
  frame: Frame | undefined,
  blocks: Blocks,
): Promise<{ inVolumes: PointLayer[]; clouds?: Clouds }> {
  const [inVolumes, apart]: PointLayer[][] = [[], []];
  const most = shareOfEach(points.map(({ positions }) => positions.length / 3));
  const isApart = (set: PointSet): boolean =>
    !frame || set.space === "own" || (set.space === "either" && !liesWithin(set, frame));
  for (const given of points) {
    const scale = (value: number, place: number): number => value * (frame?.spacing[place % 3] ?? 1);
    const set = given.space === "voxels" ? { ...given, positions: given.positions.map(scale) } : given;
    const { rows, present } = chooseRows(set, most);
    const [shown, all] = [rows.length, present].map((count) => count.toLocaleString("en"));
    if (rows.length < present) notes.add(`${set.name} is downsampled to ${shown} of its ${all} points.`);
    if (frame && set.space === "either" && isApart(set))
      notes.add(`${set.name} lies outside the image, and is shown apart.`);
    (isApart(set) ? apart : inVolumes).push(await packPoints(set, rows, blocks));
  }
  const sets = points.filter(isApart);
  return { inVolumes, clouds: sets.length > 0 ? { layers: apart, ...firstView(sets) } : undefined };
}

/** What small sets leave of their share goes to the large ones. */
function shareOfEach(counts: number[]): number {
  let room = MOST_POINTS;
  for (const [place, count] of counts.sort((a, b) => a - b).entries()) {
    const share = Math.floor(room / (counts.length - place));
    if (count > share) return share;
    room -= count;
  }
  return Infinity;
}

function liesWithin({ positions }: PointSet, { size, spacing }: Frame): boolean {
  const { middle, extents } = bulkOf(positions, 0.1);
  return middle.every((centre, axis) => {
    const length = size[axis] * spacing[axis];
    return (
      (axis === 2 && size[axis] === 1) ||
      Math.abs(centre - length / 2) + extents[axis] / 2 <= 0.6 * length + spacing[axis]
    );
  });
}

/** One point of each run, at a place that varies so that scan lines leave no pattern. Equal counts give equal rows. */
function chooseRows({ positions }: PointSet, most: number): { rows: Uint32Array; present: number } {
  const rows = new Uint32Array(positions.length / 3);
  let present = 0;
  for (let row = 0; row < rows.length; row++) if (isPresentAt(positions, 3 * row)) rows[present++] = row;
  if (present <= most) return { rows: rows.subarray(0, present), present };
  const startOf = (run: number): number => Math.floor((run * present) / most);
  const pick = (run: number): number => startOf(run) + Math.floor(scatter(run) * (startOf(run + 1) - startOf(run)));
  return { rows: new Uint32Array(most).map((_, run) => rows[pick(run)]), present };
}

async function packPoints(set: PointSet, rows: Uint32Array, blocks: Blocks): Promise<PointLayer> {
  const { name, visible = true, opacity = 1, positions, attributes = {} } = set;
  const count = positions.length / 3;
  const origin = bulkOf(positions).middle;
  const exact = new Float64Array(3 * rows.length);
  for (let place = 0; place < rows.length; place++) {
    for (let axis = 0; axis < 3; axis++) exact[3 * place + axis] = positions[3 * rows[place] + axis] - origin[axis];
  }
  const isWide =
    positions instanceof Float64Array && exact.some((offset) => Math.abs(Math.fround(offset) - offset) > TOLERANCE);

  const sampled = (names: readonly string[]): Float32Array | undefined => {
    const columns = names.map((column) => attributes[column]);
    if (!columns.every((column) => column?.length === count)) return undefined;
    return new Float32Array(names.length * rows.length).map((_, place) =>
      Number(columns[place % names.length][rows[Math.floor(place / names.length)]]),
    );
  };
  const [colours, intensities] = [COLOURS, ["intensity"]]
    .map(sampled)
    .map((values) => (values?.some(Boolean) ? values : undefined));
  return {
    kind: "points",
    name,
    visible,
    opacity,
    count,
    origin,
    offsets: await blocks.pack(isWide ? exact : new Float32Array(exact)),
    colours: colours && (await blocks.pack(toBytes(colours))),
    intensities: intensities && (await blocks.pack(intensities)),
  };
}

/** The type does not tell the range: LAS files keep 8-bit colours in 16-bit fields, too. */
function toBytes(colours: Float32Array): Uint8Array {
  const [, brightest] = rangeOf(colours);
  const white = [1, 255, 65535].find((level) => brightest <= level) ?? brightest;
  return new Uint8Array(new Uint8ClampedArray(colours.map((value) => (255 * value) / white)).buffer);
}

function firstView(sets: readonly PointSet[]): Omit<Clouds, "layers"> {
  const { positions, hasViewpoint, space } = sets.find((set) => set.positions.length > 0) ?? sets[0];
  const { middle, extents } = bulkOf(positions);
  const along = (axis: number, sign: number): number[] => [0, 1, 2].map((other) => (other === axis ? sign : 0));
  // A camera looks along z with y down, and an image is shown likewise.
  const isAhead = middle[2] > extents[2] / 2 && middle[2] > Math.hypot(middle[0], middle[1]);
  if (space === "voxels" || (hasViewpoint && isAhead))
    return { middle, extents, right: along(0, 1), down: along(1, 1) };
  const [right, up] = frameCloud(positions).axes;
  return { middle, extents, right: along(right, 1), down: along(up, -1) };
}
