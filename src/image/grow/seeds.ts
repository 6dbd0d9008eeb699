/** The seeds of `growRegions`, and the values that each region takes in. */
import { placesOfNonzero } from "../../array/compact.js";
import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import { type DType, integerRange, isFloat } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { describeShape, type Shape, sameShape } from "../../shape.js";
import { greatestLabel } from "../label-rows.js";

export interface Seeds {
  /** A row per seed voxel, in ascending order of label: its flat index, its label, and its region's row in `ranges`. */
  readonly table: NDArray<"int32">;
  /** A row per region: the least and greatest value that may join it, in the image's dtype. */
  readonly ranges: NDArray;
}

export const SEED_COLUMNS = { PLACE: 0, LABEL: 1, REGION: 2 };

type Value = number | bigint;
type SeedVoxels = [places: NDArray<"int32">, labels: ArrayLike<Value>];

async function fromLabels(work: Workspace, seeds: NDArray): Promise<SeedVoxels> {
  const places = await placesOfNonzero(seeds);
  const labels = gather(seeds, places);
  await greatestLabel(work.operation, "seeds", labels);
  return [places, await labels.read()];
}

async function fromPoints(work: Workspace, seeds: NDArray, shape: Shape): Promise<SeedVoxels> {
  const refusal = (expected: string, received: string): ArgumentError =>
    new ArgumentError(work.operation, { argument: "seeds", expected, received });
  const ndim = shape.length;
  if (seeds.ndim !== 2 || seeds.shape[1] !== ndim) {
    const expected = `labels of shape ${describeShape(shape)}, or points of shape [n, ${ndim}]`;
    throw refusal(expected, `of shape ${describeShape(seeds.shape)}`);
  }
  const coordinates = await seeds.read();
  const places = new Int32Array(seeds.shape[0]).map((_, row) => {
    const point = shape.map((_, axis) => Number(coordinates[row * ndim + axis]));
    if (point.some((at, axis) => at < 0 || at >= shape[axis]))
      throw refusal(`points within the shape ${describeShape(shape)}`, `${describeShape(point)} in row ${row}`);
    return point.reduce((place, at, axis) => place * shape[axis] + at);
  });
  return [work.upload(places, "int32"), places.map((_, row) => row + 1)];
}

/** The mean is taken relative to the first value, which keeps it exact for equal values and for 64-bit integers. */
function rangeAround(values: readonly Value[], tolerance: number, dtype: DType): Value[] {
  const [first] = values as number[];
  if (tolerance === Infinity) return isFloat(dtype) ? [-Infinity, Infinity] : [...integerRange(dtype)];
  const rise = (values as number[]).reduce((sum, value) => (value === first ? sum : sum + Number(value - first)), 0);
  const [below, above] = [rise / values.length - tolerance, rise / values.length + tolerance];
  if (isFloat(dtype)) return [first + below, first + above];
  const [least, greatest] = integerRange(dtype);
  return [Math.ceil(below), Math.floor(above)].map((step) => {
    const end = BigInt(first) + BigInt(step);
    return end < least ? least : end > greatest ? greatest : end;
  });
}

/** `seeds` is a label image if it has the image's shape, and else a list of points. Those outside `mask` are dropped. */
export async function listSeeds(
  work: Workspace,
  image: NDArray,
  seeds: NDArray,
  mask: NDArray | undefined,
  tolerance: number,
): Promise<Seeds> {
  const { shape, dtype } = image;
  const [onDevice, labels] = await (sameShape(seeds.shape, shape)
    ? fromLabels(work, seeds)
    : fromPoints(work, seeds, shape));
  const [underSeeds, allowed] = [gather(image, onDevice), mask && gather(mask, onDevice).astype("bool")];
  const [places, values, isAllowed] = await Promise.all([onDevice.read(), underSeeds.read(), allowed?.read()]);
  const members = new Map<number, number[]>();
  for (let seed = 0; seed < places.length; seed++) {
    if (isAllowed && !isAllowed[seed]) continue;
    const label = Number(labels[seed]);
    if (!members.get(label)?.push(seed)) members.set(label, [seed]);
  }

  const table: number[] = [];
  const regions = [...members].sort(([a], [b]) => a - b);
  const ranges = regions.flatMap(([label, own], region) => {
    for (const seed of own) table.push(places[seed], label, region);
    const ownValues = own.map((seed) => values[seed]);
    return rangeAround(ownValues, tolerance, dtype).map((end) => (dtype.endsWith("int64") ? BigInt(end) : Number(end)));
  });
  return {
    table: work.upload(table, "int32", [table.length / 3, 3]),
    ranges: work.upload(ranges as number[], dtype, [regions.length, 2]),
  };
}
