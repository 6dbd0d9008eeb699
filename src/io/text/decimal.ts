/** Decimal digits to floats and back, without a trip through a string where arithmetic gives the same answer. */

/** Up to 10^22, the last that a float64 holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/**
 * The float64 nearest to the digits of `head` followed by the `tailDigits` of `tail`, times 10^`exponent`, or NaN if
 * this cannot tell. `head` is below 2^53.
 */
export function decimalToFloat(head: number, tail: number, tailDigits: number, exponent: number): number {
  if (exponent < -22 || exponent > 22) return NaN;
  if (tailDigits === 0) return exponent < 0 ? head / POWERS_OF_TEN[-exponent] : head * POWERS_OF_TEN[exponent];
  if (tailDigits > 7 || exponent > 0) return NaN;

  // The digits are exactly high + low. Their quotient is corrected by what the division leaves over.
  const high = head * POWERS_OF_TEN[tailDigits];
  const low = productError(head, POWERS_OF_TEN[tailDigits]) + tail;
  const divisor = POWERS_OF_TEN[-exponent];
  const quotient = (high + low) / divisor;
  const correction = (high - quotient * divisor - productError(quotient, divisor) + low) / divisor;
  const nearest = quotient + correction * (1 + 1e-9);
  return nearest === quotient + correction * (1 - 1e-9) ? nearest : NaN;
}

/** What rounding takes from a * b, exactly (Dekker, 1971). */
function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  return aHigh * bHigh - a * b + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

function upperHalf(value: number): number {
  const scaled = value * 134217729;
  return scaled - (scaled - value);
}

/** The number with the fewest digits, from six on, that rounds to this float32: 0.1 for 0.10000000149011612. */
export function shortenFloat32(value: number): number {
  if (Number.isInteger(value) || !Number.isFinite(value)) return value;
  const leading = Math.floor(Math.log10(Math.abs(value)));
  for (let decimals = Math.max(5 - leading, 1); decimals <= Math.min(9 - leading, 22); decimals++) {
    const short = Math.round(value * POWERS_OF_TEN[decimals]) / POWERS_OF_TEN[decimals];
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}
