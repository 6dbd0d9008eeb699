// The leeway that WGSL gives float32 arithmetic.

export const DIVISION_ULPS = 2.5;
/** A root is as good as the reciprocal of an inverse root, which has 2. */
export const ROOT_ULPS = DIVISION_ULPS + 2;

const LEAST_NORMAL = 2 ** -126;
const isSubnormal = (value) => value !== 0 && Math.abs(value) < LEAST_NORMAL;
export const keptOrFlushed = (value) => (isSubnormal(value) ? [value, 0, -0] : [value]);
const ulpOf = (value) => 2 ** (Math.floor(Math.log2(Math.max(Math.abs(value), LEAST_NORMAL))) - 23);

/** Whether `actual` is within `ulps` of what `model` gives, with any of the subnormal inputs and results flushed. */
export function isAllowedInWgsl(actual, model, inputs, ulps = 0) {
  const readings = inputs.reduce(
    (rows, input) => rows.flatMap((row) => keptOrFlushed(input).map((value) => [...row, value])),
    [[]],
  );
  return readings.some((reading) => {
    const exact = model(...reading);
    // A comparison may flush an input that is then chosen as it was.
    if (exact === 0 && isSubnormal(actual) && inputs.includes(actual)) return true;
    if (keptOrFlushed(Math.fround(exact)).some((value) => Object.is(value, actual))) return true;
    return ulps > 0 && exact !== 0 && Number.isFinite(exact) && Math.abs(actual - exact) <= ulps * ulpOf(exact);
  });
}
