/** Numbers as JavaScript spells them, straight into bytes. Making a string of each takes several times as long. */

/** As in "-0.0000012345678901234567". */
export const MOST_NUMBER_BYTES = 25;

const ZERO = 0x30;
const POINT = 0x2e;
/** A fraction is kept exactly in two words of this many bits, which leave room to multiply by ten. */
const WORD_BITS = 28;
const WORD = 2 ** WORD_BITS;
/** The fractions of smaller numbers have more bits than that. */
const LEAST_SPELT = 1 / 16;
const MOST_SPELT = 2 ** 27;

/** Gives the place after what it wrote. */
export function spellNumber(value: number, bytes: Uint8Array, start: number): number {
  const whole = value | 0;
  if (value === whole && whole >= 0) return spellWhole(whole, bytes, start);
  if (value >= LEAST_SPELT && value < MOST_SPELT) return spellFraction(value, bytes, spellWhole(whole, bytes, start));
  const text = `${value}`;
  for (let place = 0; place < text.length; place++) bytes[start + place] = text.charCodeAt(place);
  return start + text.length;
}

function spellWhole(whole: number, bytes: Uint8Array, start: number): number {
  let end = start + 1;
  for (let power = 10; power <= whole; power *= 10) end++;
  for (let at = end, rest = whole; at > start; rest = (rest / 10) | 0) bytes[--at] = ZERO + (rest % 10);
  return end;
}

/** Digit by digit, until they are nearer to this float than to any other (Steele and White, 1990). */
function spellFraction(value: number, bytes: Uint8Array, start: number): number {
  const fraction = (value - (value | 0)) * WORD;
  let high = fraction | 0;
  let low = ((fraction - high) * WORD) | 0;
  // Half the way to the next float, in units of the low word.
  let margin = (1 << (31 - Math.clz32(value / LEAST_SPELT))) / 2;
  bytes[start] = POINT;
  for (let at = start + 1; ; at++) {
    const lowTimesTen = Math.imul(low, 10);
    const highTimesTen = Math.imul(high, 10) + (lowTimesTen >>> WORD_BITS);
    const digit = highTimesTen >>> WORD_BITS;
    high = highTimesTen & (WORD - 1);
    low = lowTimesTen & (WORD - 1);
    margin *= 10;
    // In this order, the sums are exact wherever their signs are in doubt.
    const mayRoundDown = high * WORD - margin + low < 0;
    const mayRoundUp = (WORD - high) * WORD - margin - low < 0;
    if (mayRoundDown || mayRoundUp) {
      const isNearerUp = high === WORD / 2 && low === 0 ? digit % 2 === 1 : high >= WORD / 2;
      bytes[at] = ZERO + digit + Number(isNearerUp);
      return at + 1;
    }
    bytes[at] = ZERO + digit;
  }
}
