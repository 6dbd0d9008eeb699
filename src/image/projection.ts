/** Maximum projections of an image and its labels, made on the device at the size at which they are shown. */
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { Float, In, Int, Out, Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { padTo3D } from "../shape.js";
import { asVolume, type Placement } from "./volume.js";

export type Axis = 0 | 1 | 2;

export interface View {
  /** The axes of the volume that run down and across the picture. Rays follow the third. */
  readonly down: Axis;
  readonly across: Axis;
  /** In pixels. */
  readonly height: number;
  readonly width: number;
}

export interface Projection {
  readonly height: number;
  readonly width: number;
  /** The greatest value behind each pixel; -Infinity where all are NaN. */
  readonly maxima: Float32Array;
  /** The label of the brightest labelled voxel behind each pixel, or 0, and its value. */
  readonly labels: Int32Array;
  readonly labelMaxima: Float32Array;
}

/** Per ray: the maximum, the brightness of the object that it shows, and that object's label. */
type Rays = [maxima: NDArray<"float32">, ownerMaxima: NDArray<"float32">, owners: NDArray<"int32">];

/** A CPU that follows a strided ray to its end has lost the cache line before the next ray needs it. */
const CPU_STRIDED_STEPS = 4;

/** Kernel helper: whether a voxel takes a ray from its owner, or is the owner's brightest so far. */
function outshines(
  _k: Thread,
  [label, value]: readonly number[],
  [owner, ownerMaximum]: readonly number[],
  margin: number,
): boolean {
  const handicap = label > owner ? margin : label < owner ? -margin : 0;
  return label > 0 && value > ownerMaximum + handicap;
}

const advanceRays = libraryKernel(
  function advanceRays(
    k,
    image: In<DType, 3>,
    labels: In<"int32", 3>,
    first: Int,
    end: Int,
    margin: Float,
    maxima: Out<"float32", 2>,
    ownerMaxima: Out<"float32", 2>,
    owners: Out<"int32", 2>,
  ) {
    const [row, column] = k.index;
    let maximum = k.float32(-Infinity);
    let ownerMaximum = k.float32(-Infinity);
    let owner = k.int32(0);
    if (first > 0) {
      maximum = maxima.get(row, column);
      ownerMaximum = ownerMaxima.get(row, column);
      owner = owners.get(row, column);
    }
    for (let step = k.int32(first); step < end; step++) {
      const z = k.along === 0 ? step : row;
      const y = k.along === 0 ? row : k.along === 1 ? step : column;
      const x = k.along === 2 ? step : column;
      const value = k.float32(image.get(z, y, x));
      if (value > maximum) maximum = value;
      const label = labels.get(z, y, x);
      if (k.outshines([label, value], [owner, ownerMaximum], margin)) {
        ownerMaximum = value;
        owner = label;
      }
    }
    maxima.set(row, column, maximum);
    ownerMaxima.set(row, column, ownerMaximum);
    owners.set(row, column, owner);
  },
  { constants: { along: 0 }, helpers: { outshines } },
);

/** A pixel takes the brightest of the rays that it covers, so that no small spot is lost in a reduced picture. */
const gatherPixels = libraryKernel(function gatherPixels(
  k,
  maxima: In<"float32">,
  ownerMaxima: In<"float32">,
  owners: In<"int32">,
  rowEdges: In<"int32">,
  columnEdges: In<"int32">,
  rowStride: Int,
  columnStride: Int,
  pixelMaxima: Out<"float32", 2>,
  pixelLabels: Out<"int32", 2>,
  labelMaxima: Out<"float32", 2>,
) {
  const [y, x] = k.index;
  const rowEnd = Math.max(rowEdges[y + 1], rowEdges[y] + 1);
  const columnEnd = Math.max(columnEdges[x + 1], columnEdges[x] + 1);
  let maximum = k.float32(-Infinity);
  let ownerMaximum = k.float32(-Infinity);
  let owner = k.int32(0);
  for (let row = rowEdges[y]; row < rowEnd; row++) {
    for (let column = columnEdges[x]; column < columnEnd; column++) {
      const ray = row * rowStride + column * columnStride;
      if (maxima[ray] > maximum) maximum = maxima[ray];
      if (ownerMaxima[ray] > ownerMaximum) {
        ownerMaximum = ownerMaxima[ray];
        owner = owners[ray];
      }
    }
  }
  pixelMaxima.set(y, x, maximum);
  pixelLabels.set(y, x, owner);
  labelMaxima.set(y, x, ownerMaximum);
});

/**
 * Projects a 2D or 3D image, which must not be empty. A 2D image has the axes 1 and 2. Of two objects whose brightness
 * on a ray differs by less than `margin`, the lower label shows: else noise would speckle one with the other.
 * A part of an image gives the pixels that it has a share in, which start at `top` and `left`.
 */
export async function project(
  image: NDArray,
  labels: NDArray<"int32">,
  view: View,
  margin = 0,
  { start, whole }: Placement = { start: [], whole: image.shape },
): Promise<Projection & { top: number; left: number }> {
  using work = new Workspace("project");
  const volume = asVolume(work.borrow("image", image, { ranks: [2, 3] }));
  const regions = asVolume(work.borrow("labels", labels, { shape: image.shape }));
  const { down, across } = view;
  const rays = castRays(work, volume, regions, 3 - down - across, margin);

  const [rows, columns] = [down, across].map((axis) =>
    pixelsOver(
      padTo3D(start, 0)[axis],
      volume.shape[axis],
      padTo3D(whole, 1)[axis],
      axis === down ? view.height : view.width,
    ),
  );
  const [height, width] = [rows, columns].map(({ edges }) => edges.length - 1);
  const [rowStride, columnStride] = down < across ? [volume.shape[across], 1] : [1, volume.shape[down]];
  const [pixelMaxima, pixelLabelMaxima] = [0, 1].map(() => work.empty([height, width], "float32"));
  const pixelLabels = work.empty([height, width], "int32");
  const edges = [work.upload(rows.edges, "int32"), work.upload(columns.edges, "int32")] as const;
  gatherPixels.launch(
    [height, width],
    ...rays,
    ...edges,
    rowStride,
    columnStride,
    pixelMaxima,
    pixelLabels,
    pixelLabelMaxima,
  );
  const [maxima, owners, labelMaxima] = await Promise.all([
    pixelMaxima.read(),
    pixelLabels.read(),
    pixelLabelMaxima.read(),
  ]);
  return { top: rows.first, left: columns.first, height, width, maxima, labels: owners, labelMaxima };
}

/** Objects count as equally bright within this share of a typical object's range of intensities. */
const TIE_SHARE = 0.35;

/** The `margin` for objects that have these ranges. */
export function tieMargin(ranges: Float64Array): number {
  const finite = ranges.filter(Number.isFinite).sort();
  return TIE_SHARE * (finite[finite.length >> 1] ?? 0);
}

function castRays(work: Workspace, volume: NDArray, labels: NDArray<"int32">, along: number, margin: number): Rays {
  const grid = volume.shape.filter((_, axis) => axis !== along);
  const rays: Rays = [work.empty(grid, "float32"), work.empty(grid, "float32"), work.empty(grid, "int32")];
  const length = volume.shape[along];
  const steps = along === 2 || work.device.capabilities.wideGroups ? length : CPU_STRIDED_STEPS;
  for (let first = 0; first < length; first += steps) {
    advanceRays.with({ along }).launch(grid, volume, labels, first, Math.min(first + steps, length), margin, ...rays);
  }
  return rays;
}

/** The pixels that show some voxels of an axis: the first of them, the first voxel of each, and the end of the last. */
function pixelsOver(
  start: number,
  length: number,
  voxels: number,
  pixels: number,
): { first: number; edges: Int32Array } {
  const edgeOf = (pixel: number): number => Math.floor((pixel * voxels) / pixels) - start;
  const shown = [...Array(pixels).keys()].filter(
    (pixel) => edgeOf(pixel) < length && Math.max(edgeOf(pixel + 1), edgeOf(pixel) + 1) > 0,
  );
  const edges = Int32Array.from([...shown, shown[0] + shown.length], (pixel) =>
    Math.min(Math.max(edgeOf(pixel), 0), length),
  );
  return { first: shown[0], edges };
}
