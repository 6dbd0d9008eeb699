/** Maximum projections of an image and its labels, made on the device at the size at which they are shown. */
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { Float, In, Int, Out, Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { asVolume } from "../image/volume.js";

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
  /** The label of the brightest labelled voxel behind each pixel, or 0. */
  readonly labels: Int32Array;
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
});

/**
 * Projects a 2D or 3D image, which must not be empty. A 2D image has the axes 1 and 2. Of two objects whose brightness
 * on a ray differs by less than `margin`, the lower label shows: else noise would speckle one with the other.
 */
export async function project(image: NDArray, labels: NDArray<"int32">, view: View, margin = 0): Promise<Projection> {
  using work = new Workspace("project");
  const volume = asVolume(work.borrow("image", image, { ranks: [2, 3] }));
  const regions = asVolume(work.borrow("labels", labels, { shape: image.shape }));
  const { down, across, height, width } = view;
  const rays = castRays(work, volume, regions, 3 - down - across, margin);

  const [rows, columns] = [volume.shape[down], volume.shape[across]];
  const [rowStride, columnStride] = down < across ? [columns, 1] : [1, rows];
  const pixelMaxima = work.empty([height, width], "float32");
  const pixelLabels = work.empty([height, width], "int32");
  gatherPixels.launch(
    [height, width],
    ...rays,
    work.upload(pixelEdges(rows, height), "int32"),
    work.upload(pixelEdges(columns, width), "int32"),
    rowStride,
    columnStride,
    pixelMaxima,
    pixelLabels,
  );
  const [maxima, owners] = await Promise.all([pixelMaxima.read(), pixelLabels.read()]);
  return { height, width, maxima, labels: owners };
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

/** The first voxel of each pixel, and the end of the last. */
function pixelEdges(voxels: number, pixels: number): Int32Array {
  return Int32Array.from({ length: pixels + 1 }, (_, pixel) => Math.floor((pixel * voxels) / pixels));
}
