import type { Triple } from "../html/scene.js";

export const AXES = [0, 1, 2];
export const ZERO: Triple = [0, 0, 0];

export function along(axis: number): Triple {
  return AXES.map((other) => Number(other === axis));
}

/** `a` plus `factor` times `b`. */
export function plus(a: Triple, b: Triple, factor = 1): Triple {
  return a.map((part, axis) => part + factor * b[axis]);
}

export function times(a: Triple, factor: number): Triple {
  return a.map((part) => part * factor);
}

export function over(a: Triple, b: Triple): Triple {
  return a.map((part, axis) => part / b[axis]);
}

export function dot(a: Triple, b: Triple): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Triple, b: Triple): Triple {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** Two perpendicular directions, turned in their plane from the first towards the second. */
export function turned(a: Triple, b: Triple, angle: number): [Triple, Triple] {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [plus(times(a, cos), b, sin), plus(times(b, cos), a, -sin)];
}
