import { distance, type Point } from "./stack.js";

export interface Score {
  /** How many objects there are. */
  readonly expected: number;
  /** How many of them were found. */
  readonly found: number;
  /** How many detections match no object. */
  readonly spurious: number;
  /** Whether all were found, and nothing else. */
  readonly isCorrect: boolean;
}

/** Each centre claims one detection within `tolerance`, which must be under half the least gap between centres. */
export function scoreDetections(centres: readonly Point[], detections: readonly Point[], tolerance: number): Score {
  const found = centres.filter((centre) => detections.some((point) => distance(centre, point) <= tolerance)).length;
  const spurious = detections.length - found;
  return { expected: centres.length, found, spurious, isCorrect: found === centres.length && spurious === 0 };
}
