/** The surfaces of objects in a volume of any size. Each is made whole in one box, and the host holds them all. */
import type { NDArray } from "../../array/ndarray.js";
import type { TypedArray } from "../../dtype.js";
import type { RegionTable } from "../../image/regions/columns.js";
import { axisNames } from "../../image/volume.js";
import type { Box } from "../../io/boxes.js";
import { sizeOf } from "../../shape.js";
import { type HostMeshes, type HostSurface, readMeshes, readSurface } from "../../workflows/particles/surfaces.js";
import { grown } from "../boxes.js";
import { joined } from "../objects/order.js";
import { storedVolume } from "../volume/volume.js";
import type { Outcome } from "./outcome.js";

/** A surface looks at the voxels around it. */
const MARGIN = 2;
/** Objects that start in a block may reach into its neighbours. */
const MOST_BLOCKS = 2;

function boundsOf(objects: RegionTable, rows: readonly number[], ndim: number): Box {
  const columns = objects as unknown as Record<string, Int32Array>;
  const ends = (prefix: string, pick: (a: number, b: number) => number): number[] =>
    axisNames(ndim).map((name) => rows.map((row) => columns[`${prefix}_${name}`][row]).reduce((a, b) => pick(a, b)));
  const start = ends("bbox_min", Math.min);
  return { start, shape: ends("bbox_max", Math.max).map((end, axis) => end - start[axis]) };
}

/** Has `cut` make the surfaces in boxes, and gives each object's part of its own box, in the objects' order. */
async function partsByObject<Part>(
  { labels, objects }: Outcome,
  cut: (labels: NDArray<"int32">, box: Box) => Promise<(label: number) => Part>,
): Promise<Part[]> {
  const { device, context } = labels.run;
  const { grid } = context;
  const volume = storedVolume(labels.stored("int32"));
  const byBlock = grid.blocks.map((): number[] => []);
  for (const row of objects.label.keys())
    byBlock[grid.blockAt(boundsOf(objects, [row], grid.shape.length).start)].push(row);
  const parts: Part[] = [];
  const batches = byBlock.filter((rows) => rows.length > 0);
  for (const rows of batches) {
    const box = grown(
      boundsOf(objects, rows, grid.shape.length),
      grid.shape.map(() => MARGIN),
      grid.shape,
    );
    if (rows.length > 1 && sizeOf(box.shape) > MOST_BLOCKS * sizeOf(grid.blockShape.map((side) => side + 2 * MARGIN))) {
      batches.push(rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1));
      continue;
    }
    using scope = device.scope();
    const partOf = await cut((await (await volume.fetch(box))(scope)) as NDArray<"int32">, box);
    for (const row of rows) parts[row] = partOf(objects.label[row]);
  }
  return parts;
}

/** Where the rows of each label begin and end, in a list that is sorted by them. */
function rangesIn(count: number, labelAt: (row: number) => number): Map<number, [first: number, end: number]> {
  const ranges = new Map<number, [number, number]>();
  for (let first = 0, end = 1; end <= count; end++) {
    if (end < count && labelAt(end) === labelAt(first)) continue;
    ranges.set(labelAt(first), [first, end]);
    first = end;
  }
  return ranges;
}

function columnOf<Part, Values extends TypedArray>(
  parts: readonly Part[],
  empty: Values,
  pick: (part: Part) => Values,
): Values {
  return joined([empty, ...parts.map(pick)]);
}

export async function surfaceInBlocks(outcome: Outcome): Promise<HostSurface> {
  const parts = await partsByObject(outcome, async (labels, { start }) => {
    const { positions, label } = await readSurface(labels);
    const ranges = rangesIn(label.length, (row) => label[row]);
    return (id) => {
      const [first, end] = ranges.get(id) as [number, number];
      const own = positions.subarray(start.length * first, start.length * end);
      return { positions: own.map((at, cell) => at + start[cell % start.length]), label: label.slice(first, end) };
    };
  });
  const none = new Int32Array();
  return {
    positions: columnOf(parts, none, (part) => part.positions),
    label: columnOf(parts, none, (part) => part.label),
  };
}

export async function meshesInBlocks(outcome: Outcome, spacing: readonly number[] = [1, 1, 1]): Promise<HostMeshes> {
  const parts = await partsByObject(outcome, async (labels, { start }) => {
    const { vertices, faces, normals, label } = await readMeshes(labels, spacing);
    const [ofVertices, ofFaces] = [
      rangesIn(label.length, (row) => label[row]),
      rangesIn(faces.length / 3, (row) => label[faces[3 * row]]),
    ];
    return (id) => {
      const [[first, end], [firstFace, endFace]] = [ofVertices, ofFaces].map(
        (ranges) => ranges.get(id) as [number, number],
      );
      return {
        vertices: vertices.subarray(3 * first, 3 * end).map((at, cell) => at + start[cell % 3] * spacing[cell % 3]),
        faces: faces.subarray(3 * firstFace, 3 * endFace).map((vertex) => vertex - first),
        normals: normals.slice(3 * first, 3 * end),
        label: label.slice(first, end),
      };
    };
  });
  let earlier = 0;
  for (const { faces, label } of parts) {
    for (let corner = 0; corner < faces.length; corner++) faces[corner] += earlier;
    earlier += label.length;
  }
  const [floats, integers] = [new Float32Array(), new Int32Array()];
  return {
    vertices: columnOf(parts, floats, (part) => part.vertices),
    faces: columnOf(parts, integers, (part) => part.faces),
    normals: columnOf(parts, floats, (part) => part.normals),
    label: columnOf(parts, integers, (part) => part.label),
  };
}
