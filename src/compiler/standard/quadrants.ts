/** Takes whole quarter turns off an angle. */
import type { Floats } from "./float-functions.js";

/** The number of quarter turns, of which only the last two bits count, and what is left, within about π/4 of 0. */
export type Reduced = [quadrant: number, high: number, low: number];

/** The angle must not be negative. */
export function reduceAngle(k: Floats, angle: number): Reduced {
  let [quadrant, high, low] = k.reduceModestAngle(angle);
  if (angle > k.byWidth(12e3, 16e5) && angle < Infinity) [quadrant, high, low] = k.reduceHugeAngle(angle);
  return [quadrant, high, low];
}

/** Cody and Waite's method, for up to 2^13 quarter turns in float32 and 2^20 in float64. */
export function reduceModestAngle(k: Floats, angle: number): Reduced {
  const n = k.nearest(angle * (2 / Math.PI));
  const less = (rest: number, piece: number): number => k.add(rest, n * -piece);
  // π/2 in pieces of 11 or 33 bits, whose products with `n` are exact, and then the rest of it.
  const [start, second, third, last] =
    k.format().width === 32
      ? [
          less(less(angle, 1.5703125), 0.0004837512969970703),
          7.549533620476723e-8,
          2.5632829192545614e-12,
          6.123234e-17,
        ]
      : [less(angle, 1.5707963267341256), 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];
  const [high, low] = k.sumOf(start, n * -second, n * -third);
  return [k.int32(k.wholeBits(n)), high, k.fma(n, -last, low)];
}

/**
 * Payne and Hanek's method: multiplies the mantissa, as an integer, by just those bits of 2/π that give neither whole
 * turns nor next to nothing.
 */
export function reduceHugeAngle(k: Floats, angle: number): Reduced {
  const { signed, unsigned, width, fractionBits, bias } = k.format();
  const half = width / 2;
  const bits = k.bitcast(unsigned, angle);
  const mantissa = (bits & (2 ** fractionBits - 1)) | (2 ** fractionBits);
  const [first, second, third] = k.bitsOfTwoOverPi(k.int32(bits >> fractionBits) - bias - fractionBits - 2);

  // The fraction of a turn, in two words.
  const carried = k.highProduct(mantissa, third);
  const lower = mantissa * second + carried;
  const upper = mantissa * first + k.highProduct(mantissa, second) + k.cast(unsigned, lower < carried);
  // Read as signed, what follows the quadrant's two bits is the distance from the nearest quadrant.
  const offset = k.cast(signed, upper << 2);
  const quadrant = k.int32(upper >> (width - 2)) + k.int32(offset < 0);
  const [high, low] = k.sumOf(
    k.float(offset >> half) * 2 ** -half,
    k.float(offset & (2 ** half - 1)) * 2 ** -width,
    k.float(lower >> half) * 2 ** (2 - width - half),
    k.float(lower & (2 ** half - 1)) * 2 ** (2 - 2 * width),
  );

  const [quarter, quarterLow] = k.splitConstant(Math.PI / 2, 6.123233995736766e-17, fractionBits);
  const [radians, radiansLow] = k.exactProduct(high, k.float(quarter));
  return [quadrant, radians, radiansLow + high * quarterLow + low * quarter];
}

/** The three words of 2/π that follow `skipped` binary places, which may be up to a word fewer than none. */
export function bitsOfTwoOverPi(k: Floats, skipped: number): number[] {
  const { unsigned, width } = k.format();
  const table = k.byWidth<(number | bigint)[]>(
    [0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab],
    [
      0n,
      0xa2f9836e4e441529n,
      0xfc2757d1f534ddc0n,
      0xdb6295993c439041n,
      0xfe5163abdebbc561n,
      0xb7246e3a424dd2e0n,
      0x06492eea09d1921cn,
      0xfe1deb1cb129a73en,
      0xe88235f52ebb4484n,
      0xe99c7026b45f7e41n,
      0x3991d639835339f4n,
      0x9c845f8bbdf9283bn,
      0x1ff897ffde05980fn,
      0xef2f118b5a0a6d1fn,
      0x6d367ecf27cb09b7n,
      0x4f463f669e5fea2dn,
      0x7527bac7ebe5f17bn,
      0x3d0739f78a5292ean,
      0x6bfb5fb11f8d5d08n,
      0x56033046fc7b6babn,
    ],
  );
  const word = (place: number): number => k.cast(unsigned, table[place] as number);
  // Indexing a local array instead would keep the whole kernel out of SIMD lanes.
  let [a, b, c, d] = k.unroll(4).map(word);
  for (const place of k.unroll(4, table.length)) {
    if (skipped >= (place - 4) * width) [a, b, c, d] = k.unroll(place - 3, place + 1).map(word);
  }
  const shift = skipped & (width - 1);
  // Two steps keep a shift of 0 from becoming one of a whole word.
  const join = (left: number, right: number): number => (left << shift) | ((right >> 1) >> (width - 1 - shift));
  return [join(a, b), join(b, c), join(c, d)];
}

/** The upper word of the product of two unsigned words. */
export function highProduct(k: Floats, a: number, b: number): number {
  const half = k.format().width / 2;
  const mask = 2 ** half - 1;
  const middle = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
  return (a >> half) * (b >> half) + (middle >> half) + (((a & mask) * (b >> half) + (middle & mask)) >> half);
}
