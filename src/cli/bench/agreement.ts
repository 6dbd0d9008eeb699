/** Whether a device's result is the CPU's. Each check says what is wrong, or gives undefined. */
import type { RegionTable } from "../../image/regions/columns.js";

export type Floats = Float32Array | Float64Array;

export interface Segmentation {
  /** Numbered from 1 without gaps. */
  readonly labels: Int32Array;
  readonly objects: RegionTable;
}

/** Of the image's magnitude. Devices differ by a few parts in a million. */
const BLUR_TOLERANCE = 2e-5;
/** Where two voxels are within rounding of each other, devices may pick different peaks, and so different objects. */
const OBJECT_TOLERANCE = 0.01;

export function blursDiffer(values: Floats, expected: Floats): string | undefined {
  let magnitude = 0;
  for (let voxel = 0; voxel < expected.length; voxel++) {
    const size = Math.abs(expected[voxel]);
    if (size > magnitude && size < Infinity) magnitude = size;
  }
  let wrong = 0;
  for (let voxel = 0; voxel < expected.length; voxel++) {
    const isClose = Math.abs(values[voxel] - expected[voxel]) <= BLUR_TOLERANCE * magnitude;
    if (!isClose && (Number.isFinite(values[voxel]) || Number.isFinite(expected[voxel]))) wrong++;
  }
  return wrong > 0 ? `${wrong} of ${expected.length} voxels differ from the CPU's.` : undefined;
}

/** Objects are numbered by the height of their peaks, so rounding may swap their labels. */
export function segmentationsDiffer(found: Segmentation, expected: Segmentation): string | undefined {
  const [count, expectedCount] = [found.objects.label.length, expected.objects.label.length];
  if (Math.abs(count - expectedCount) > OBJECT_TOLERANCE * expectedCount)
    return `it found ${count} objects, and the CPU ${expectedCount}.`;
  const { moved, inObjects } = compareLabels(found.labels, expected.labels, expectedCount);
  if (moved > OBJECT_TOLERANCE * inObjects)
    return `${moved} of ${inObjects} voxels are in other objects than on the CPU.`;
  const column = (Object.keys(expected.objects) as (keyof RegionTable)[]).find((name) => {
    const [total, expectedTotal] = [found, expected].map(({ objects }) => totalOf(objects[name] ?? []));
    return name !== "label" && Math.abs(total - expectedTotal) > OBJECT_TOLERANCE * expectedTotal;
  });
  return column && `the objects' ${column} differs from the CPU's.`;
}

function compareLabels(labels: Int32Array, expected: Int32Array, count: number): { moved: number; inObjects: number } {
  const counterparts = majorityLabels(labels, expected, count);
  let [moved, inObjects] = [0, 0];
  for (let voxel = 0; voxel < expected.length; voxel++) {
    if (labels[voxel] === 0 && expected[voxel] === 0) continue;
    inObjects++;
    if (labels[voxel] === 0 || labels[voxel] !== counterparts[expected[voxel]]) moved++;
  }
  return { moved, inObjects };
}

/** For each expected object, the label that most of its voxels have (Boyer and Moore's vote), unless another has it. */
function majorityLabels(labels: Int32Array, expected: Int32Array, count: number): Int32Array {
  const [leaders, leads] = [new Int32Array(count + 1), new Int32Array(count + 1)];
  for (let voxel = 0; voxel < expected.length; voxel++) {
    const object = expected[voxel];
    if (object === 0) continue;
    if (leads[object] === 0) leaders[object] = labels[voxel];
    leads[object] += leaders[object] === labels[voxel] ? 1 : -1;
  }
  const taken = new Set<number>();
  return leaders.map((label) => {
    if (taken.has(label)) return 0;
    taken.add(label);
    return label;
  });
}

/** Of the finite values' magnitudes. */
function totalOf(column: Iterable<number | bigint>): number {
  return Array.from(column, (value) => Math.abs(Number(value)))
    .filter(Number.isFinite)
    .reduce((total, value) => total + value, 0);
}
