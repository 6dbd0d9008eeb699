// Checks of factorisations at full size. Each multiplies the factors, in double precision, by a vector of random signs.
import { isWithin } from "./arrays.js";

const TOLERANCE = 1e-4;

/** Vectors are interleaved complex numbers. `one` picks a matrix of a batch. */
function times({ data, shape, dtype }, vector, { isAdjoint = false, one = 0 } = {}) {
  const [[rows, columns], parts] = [shape.slice(-2), dtype.startsWith("complex") ? 2 : 1];
  const result = new Float64Array(2 * (isAdjoint ? columns : rows));
  for (let row = 0, at = one * rows * columns * parts; row < rows; row++) {
    for (let column = 0; column < columns; column++, at += parts) {
      const re = data[at];
      const im = parts === 1 ? 0 : isAdjoint ? -data[at + 1] : data[at + 1];
      const from = 2 * (isAdjoint ? row : column);
      const to = 2 * (isAdjoint ? column : row);
      result[to] += re * vector[from] - im * vector[from + 1];
      result[to + 1] += re * vector[from + 1] + im * vector[from];
    }
  }
  return result;
}

const signsFor = ({ shape }) => Float64Array.from({ length: 2 * shape.at(-1) }, () => (Math.random() < 0.5 ? -1 : 1));
const lengthOf = (vector) => Math.sqrt(vector.reduce((sum, part) => sum + part * part, 0));
const missOf = (found, wanted) => lengthOf(found.map((part, at) => part - wanted[at])) / lengthOf(wanted);
const stretched = (vector, { data, shape }, one) =>
  vector.map((part, at) => part * data[one * shape.at(-1) + (at >> 1)]);

function skewOf(basis, one) {
  const signs = signsFor(basis);
  return missOf(times(basis, times(basis, signs, { one }), { isAdjoint: true, one }), signs);
}

/** `errorsAt(one, signs)` gives named errors of one matrix, and the worst of the batch count. */
function judge(a, errorsAt, others = { passed: true }) {
  const worst = {};
  for (let one = 0; one < (a.shape.length === 3 ? a.shape[0] : 1); one++) {
    for (const [name, error] of Object.entries(errorsAt(one, signsFor(a))))
      worst[name] = Math.max(worst[name] ?? 0, error);
  }
  const figures = Object.entries(worst).map(([name, error]) => `${name} ${error.toExponential(1)}`);
  return {
    passed: others.passed && Object.values(worst).every((error) => error <= TOLERANCE),
    detail: `${figures.join(", ")} (at most ${TOLERANCE})${others.detail ? `; against the peer, ${others.detail}` : ""}`,
  };
}

/** Within a share of the peer's largest value. */
export function isNear(ours, theirs, share = TOLERANCE) {
  const largest = theirs.data.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return isWithin(Number((share * largest).toPrecision(1)))(ours, theirs);
}

// Each of these takes the matrix, and gives a check of our factors and of the peer's values.

export const isSvdOf =
  (a) =>
  ({ u, s, vh }, theirs) =>
    judge(
      a,
      (one, signs) => ({
        residual: missOf(times(u, stretched(times(vh, signs, { one }), s, one), { one }), times(a, signs, { one })),
        orthogonality: Math.max(skewOf(u, one), skewOf(vh, one)),
      }),
      isNear(s, theirs),
    );

export const isEighOf =
  (a) =>
  ({ eigenvalues, eigenvectors: basis }, theirs) =>
    judge(
      a,
      (one, signs) => {
        const found = times(basis, stretched(times(basis, signs, { isAdjoint: true, one }), eigenvalues, one), { one });
        return { residual: missOf(found, times(a, signs, { one })), orthogonality: skewOf(basis, one) };
      },
      isNear(eigenvalues, theirs),
    );

export const isQrOf =
  (a) =>
  ({ q, r }) =>
    judge(a, (_, signs) => ({
      residual: missOf(times(q, times(r, signs)), times(a, signs)),
      orthogonality: skewOf(q, 0),
    }));
