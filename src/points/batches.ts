import { ceilDivide } from "../shape.js";

/** Queries per launch. The most take a small GPU far less than a display's watchdog allows, and fewer leave it idle. */
export const MOST_QUERIES = 2 ** 22;
const LEAST_QUERIES = 2048;

export type Batch = readonly [first: number, count: number];

/** Runs of about `length` places that cover `total` of them. */
export function batchesOf(total: number, length: number): Batch[] {
  const batches = ceilDivide(total, Math.min(Math.max(Math.floor(length), LEAST_QUERIES), MOST_QUERIES));
  const even = ceilDivide(total, batches || 1);
  return Array.from({ length: batches }, (_, batch) => [batch * even, Math.min(even, total - batch * even)]);
}
