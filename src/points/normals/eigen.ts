import type { Thread, Vec3 } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import type { Symmetric } from "../moments.js";

export interface Flattest {
  /** A unit vector. */
  readonly direction: Vec3;
  /** Its eigenvalue, as a share of the trace. */
  readonly share: number;
}

/**
 * Kernel helper: the eigenvector of a covariance's least eigenvalue, or the z axis if it is all zeros. Jacobi's
 * rotations stay accurate where eigenvalues are close, unlike the closed form, and a fixed number takes no branch.
 */
export function flattestDirection(k: Thread, covariance: Symmetric, dtype: DType): Flattest {
  const [zero, one] = [0, 1].map((value) => k.cast(dtype, value));
  const trace = covariance[0] + covariance[3] + covariance[5];
  const [xx, xy, xz, yy, yz, zz] = covariance.map((value) => value / (trace > 0 ? trace : one));
  const diagonal = [xx, yy, zz];
  // Each entry couples the two axes that are not its own.
  const coupling = [yz, xz, xy];
  const vectors = k.unroll(3).map((row) => k.unroll(3).map((column) => (row === column ? one : zero)));

  for (let sweep = 0; sweep < (dtype === "float64" ? 5 : 4); sweep++) {
    for (const [p, q, r] of [
      [0, 1, 2],
      [0, 2, 1],
      [1, 2, 0],
    ]) {
      // What is dropped here is far below rounding, and would end as subnormal numbers, which a CPU is slow at.
      const entry = Math.abs(coupling[r]) < (dtype === "float64" ? 1e-20 : 1e-10) ? zero : coupling[r];
      const half = (diagonal[q] - diagonal[p]) / 2;
      const hypotenuse = Math.sqrt(half * half + entry * entry);
      const divisor = half + (half < 0 ? -hypotenuse : hypotenuse);
      const tangent = entry / (entry === 0 ? one : divisor);
      const cosine = 1 / Math.sqrt(1 + tangent * tangent);
      const rotate = (a: number, b: number): number[] => [cosine * (a - tangent * b), cosine * (b + tangent * a)];
      diagonal[p] -= tangent * entry;
      diagonal[q] += tangent * entry;
      coupling[r] = zero;
      [coupling[q], coupling[p]] = rotate(coupling[q], coupling[p]);
      for (const axis of k.unroll(3)) [vectors[p][axis], vectors[q][axis]] = rotate(vectors[p][axis], vectors[q][axis]);
    }
  }

  const least = Math.min(diagonal[0], diagonal[1], diagonal[2]);
  const [x, y, z] = k.unroll(3).map((axis) => {
    const ofFirstTwo = diagonal[1] === least ? vectors[1][axis] : vectors[0][axis];
    return diagonal[2] === least ? vectors[2][axis] : ofFirstTwo;
  });
  return { direction: k.scale([x, y, z], 1 / k.norm([x, y, z])), share: Math.max(least, 0) };
}
