/** The axes of the ellipsoid, or ellipse, that has the covariance of a label's coordinates. */
import { padTo3D } from "../../shape.js";
import { PAIRS } from "./covariances.js";

/** A variance so far below those of the coordinates that make up its direction is rounding, and the label is flat. */
const FLAT = 2 ** -47;
/** Components of a direction that are this close in magnitude count as equal. */
const TIE = 1e-9;

export interface PrincipalAxis {
  readonly lengths: Float64Array;
  /** A column per axis of the image. */
  readonly directions: readonly Float64Array[];
}

/**
 * Jacobi's rotations, which get even the small eigenvalues right. `matrix` holds the `PAIRS` and ends with the
 * eigenvalues first; the rows of `vectors` turn from the identity into the eigenvectors.
 */
function diagonalise(matrix: Float64Array, vectors: Float64Array): void {
  // The cell of the two axes other than r is 5 - r.
  for (let r = 0, settled = 0; settled < 3; r = (r + 1) % 3) {
    const p = r === 0 ? 1 : 0;
    const q = r === 2 ? 1 : 2;
    const coupling = matrix[5 - r];
    settled++;
    if (!(Math.abs(coupling) > 2 ** -53 * Math.sqrt(Math.abs(matrix[p] * matrix[q])))) continue;
    settled = 1;
    const cotangent = (matrix[q] - matrix[p]) / (2 * coupling);
    const tangent = (cotangent < 0 ? -1 : 1) / (Math.abs(cotangent) + Math.sqrt(cotangent * cotangent + 1));
    const cosine = 1 / Math.sqrt(tangent * tangent + 1);
    matrix[p] -= tangent * coupling;
    matrix[q] += tangent * coupling;
    matrix[5 - r] = 0;
    rotate(matrix, 5 - q, 5 - p, cosine, tangent);
    for (let axis = 0; axis < 3; axis++) rotate(vectors, 3 * p + axis, 3 * q + axis, cosine, tangent);
  }
}

function rotate(values: Float64Array, first: number, second: number, cosine: number, tangent: number): void {
  const earlier = values[first];
  values[first] = cosine * (earlier - tangent * values[second]);
  values[second] = cosine * (values[second] + tangent * earlier);
}

/** The sign of a vector's greatest component, or of the first of several. */
function leadingSign(vectors: Float64Array, first: number): number {
  let leading = vectors[first];
  for (let cell = first + 1; cell < first + 3; cell++)
    if (Math.abs(vectors[cell]) > Math.abs(leading) + TIE) leading = vectors[cell];
  return Math.sign(leading);
}

/** As many axes as `spacing` has, the longest first, for the given rows of a table of covariances. */
export function principalAxes(
  covariances: Float64Array,
  rows: Int32Array,
  spacing: readonly number[],
): PrincipalAxis[] {
  const ndim = spacing.length;
  const missing = 3 - ndim;
  const unit = Math.max(...spacing);
  const steps = padTo3D(spacing, unit).map((step) => step / unit);
  const factors = Float64Array.from(PAIRS, ([a, b]) => steps[a] * steps[b]);
  const column = (): Float64Array => new Float64Array(rows.length);
  const axes = spacing.map(() => ({ lengths: column(), directions: spacing.map(column) }));
  const [matrix, vectors, variances] = [6, 9, 3].map((length) => new Float64Array(length));

  for (let place = 0; place < rows.length; place++) {
    for (let cell = 0; cell < 6; cell++) matrix[cell] = covariances[6 * rows[place] + cell] * factors[cell];
    for (let cell = 0; cell < 9; cell++) vectors[cell] = cell % 4 === 0 ? 1 : 0;
    for (let axis = 0; axis < 3; axis++) variances[axis] = matrix[axis];
    diagonalise(matrix, vectors);
    for (let own = missing; own < 3; own++) {
      let uncorrelated = 0;
      for (let axis = 0; axis < 3; axis++) uncorrelated += vectors[3 * own + axis] ** 2 * variances[axis];
      if (matrix[own] <= FLAT * uncorrelated) matrix[own] = 0;
    }
    for (let own = missing; own < 3; own++) {
      let rank = 0;
      for (let rival = missing; rival < 3; rival++)
        if (rival < own ? matrix[rival] >= matrix[own] : matrix[rival] > matrix[own]) rank++;
      const { lengths, directions } = axes[rank];
      lengths[place] = 2 * unit * Math.sqrt((ndim + 2) * matrix[own]);
      const sign = leadingSign(vectors, 3 * own);
      // Adding 0 turns -0 into 0.
      for (let axis = 0; axis < ndim; axis++) directions[axis][place] = sign * vectors[3 * own + missing + axis] + 0;
    }
  }
  return axes;
}
