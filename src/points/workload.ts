/** How much work a radius makes: to keep each launch short of a display's watchdog, and to warn before a long wait. */
import { ceilDivide } from "../shape.js";
import { type Batch, batchesOf } from "./batches.js";
import { squaredLimit } from "./cloud.js";
import { countAround } from "./counts.js";
import { SPACINGS_PER_RADIUS, spacingOf } from "./spacing.js";
import type { Tree } from "./tree/layout.js";
import type { SortedPoints } from "./tree/order.js";

const SAMPLES = 256;
/** A tenth of a second on a small GPU. */
const PAIRS_PER_LAUNCH = 2 ** 31;
/** A radius is suspect if it takes in the first number of points, or the second and half of the cloud. */
const SUSPECT = { always: 10_000, ifHalf: 500 };

export interface Workload {
  /** Of the queries that are present. */
  readonly batches: readonly Batch[];
  /** The median number of neighbours in a sample of them. */
  readonly typical: number;
}

export async function workloadOf(
  operation: string,
  { coordinates, boxes, links }: Tree,
  queries: SortedPoints,
  radius: number,
): Promise<Workload> {
  const step = ceilDivide(queries.present, SAMPLES) || 1;
  using sampled = queries.order.device.allocate(operation, [ceilDivide(queries.present, step)], "int32");
  const limit = squaredLimit(radius, queries.coordinates.dtype);
  countAround
    .with({ isSample: true })
    .launch(sampled.shape, coordinates, boxes, links, queries.coordinates, queries.order, [0, step], limit, sampled);
  const counts = (await sampled.read()).sort();
  return {
    batches: batchesOf(queries.present, PAIRS_PER_LAUNCH / (counts.at(-1) || 1)),
    typical: counts[counts.length >> 1] ?? 0,
  };
}

export type Warn = (message: string) => void;

export function warnOnConsole(operation: string): Warn {
  return (message) => console.warn(`voxkiln: ${operation}: ${message}`);
}

export async function warnOfWideRadius(
  operation: string,
  tree: Tree,
  radius: number,
  { typical }: Workload,
  warn = warnOnConsole(operation),
): Promise<void> {
  if (typical < Math.min(SUSPECT.always, Math.max(SUSPECT.ifHalf, tree.present / 2))) return;
  const better = SPACINGS_PER_RADIUS * (await spacingOf(operation, tree));
  // Then the neighbours are copies of a few points, which no radius would part.
  if (better === 0 || 2 * better > radius) return;
  const [neighbors, points] = [typical, tree.present].map((count) => count.toLocaleString("en-US"));
  warn(
    `a radius of ${radius} takes in about ${neighbors} of the ${points} points each time, ` +
      "which is slow and no longer local. The radius is in the units of the coordinates: " +
      `try ${Number(better.toPrecision(2))}, which is ${SPACINGS_PER_RADIUS} point spacings.`,
  );
}
