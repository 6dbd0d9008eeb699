// Arguments for the functions of Math, and how far a result is from what it should be.
import { randomFraction } from "../support/generators.js";

export const FORMATS = {
  float32: { round: Math.fround, precision: 24, leastExponent: -149, overflowExponent: 128 },
  float64: { round: Number, precision: 53, leastExponent: -1074, overflowExponent: 1024 },
};

const bothSigns = (values) => values.flatMap((value) => [value, -value]);

export function specialValues(dtype) {
  const { round, precision, leastExponent, overflowExponent } = FORMATS[dtype];
  const [least, leastNormal] = [2 ** leastExponent, 2 ** (leastExponent + precision - 1)];
  const greatest = 2 ** (overflowExponent - 1) * (2 - 2 ** (1 - precision));
  const aroundOne = [1 - 2 ** -precision, 1, 1 + 2 ** (1 - precision)];
  const sizes = [0, least, leastNormal, 1e-20, 0.5, ...aroundOne, 1.5, 2, 3, 10, 2 ** precision - 1, 1e30, greatest];
  return [NaN, ...bothSigns([...sizes, Infinity])].map(round);
}

/** Seeded ways to draw numbers. Each gives a function from a sample's number to its value. */
function samplers(dtype) {
  const { precision, leastExponent, overflowExponent } = FORMATS[dtype];
  let seeds = 0;
  const between = (low, high) => {
    const seed = 2 * ++seeds;
    return (i) => low + (high - low) * (randomFraction(i, seed) + randomFraction(i, seed + 1) / 2 ** 32);
  };
  const sized = (least, greatest) => {
    const [exponent, mantissa, sign] = [between(least, greatest), between(1, 2), between(-1, 1)];
    return (i) => Math.sign(sign(i)) * mantissa(i) * 2 ** Math.floor(exponent(i));
  };
  const near = (centre) => {
    const offset = sized(-precision, 0);
    return (i) => centre * (1 + offset(i));
  };
  return { between, sized, near, any: () => sized(leastExponent, overflowExponent) };
}

/** The floats that come closest to a multiple of π/2, among all and among the modest ones. */
const NEAR_QUARTER_TURNS = [16367173 * 2 ** 72, 252.89820861816406, 6381956970095103 * 2 ** 797, 45.553093477052];

/** Rows of one argument: over all exponents, and where some function changes its method, vanishes or overflows. */
export function unaryRows(dtype, count) {
  const { between, sized, near, any } = samplers(dtype);
  const { round, leastExponent, overflowExponent } = FORMATS[dtype];
  const turns = sized(0, 22);
  const draws = [
    ...[any(), any(), sized(-30, 30), between(-1, 1), between(-4, 4), between(-40, 40), near(1), near(-1), near(0.5)],
    between((leastExponent - 2) * Math.LN2, (overflowExponent + 2) * Math.LN2),
    ...[overflowExponent, overflowExponent + 1].map((exponent) => near(exponent * Math.LN2)),
    (i) => (Math.round(turns(i)) * Math.PI) / 2,
  ];
  const drawn = draws.flatMap((draw) => Array.from({ length: count }, (_, i) => draw(i)));
  return [...specialValues(dtype), ...NEAR_QUARTER_TURNS, ...drawn].map((value) => [round(value)]);
}

export function binaryRows(dtype, count) {
  const { between, sized, near, any } = samplers(dtype);
  const { round, leastExponent, overflowExponent } = FORMATS[dtype];
  const independent = (first, second) => (i) => [first(i), second(i)];
  const inRatio = (first, ratio) => (i) => [first(i), first(i) * ratio(i)];
  const withFinitePower = (base) => {
    const exponent = between(leastExponent - 2, overflowExponent + 2);
    return (i) => [Math.abs(base(i)), exponent(i) / Math.log2(Math.abs(round(base(i))))];
  };
  const whole = between(-30, 30);
  const draws = [
    independent(any(), any()),
    independent(between(-4, 4), between(-4, 4)),
    independent(between(-10, 10), (i) => Math.round(whole(i))),
    inRatio(any(), between(-3, 3)),
    inRatio(any(), sized(-30, 30)),
    ...[any(), near(1), between(0.5, 2)].map(withFinitePower),
  ];
  const special = specialValues(dtype);
  const drawn = draws.flatMap((draw) => Array.from({ length: count }, (_, i) => draw(i).map(round)));
  return [...special.flatMap((a) => special.map((b) => [a, b])), ...drawn];
}

/** The distance in units in the last place of `exact`. It is infinite for a wrong NaN or sign, also that of a zero. */
export function errorInUlps(dtype, actual, exact) {
  const { round, precision, leastExponent, overflowExponent } = FORMATS[dtype];
  if (Object.is(actual, round(exact)) && (exact === 0 || !Number.isFinite(actual))) return 0;
  const isNegative = (value) => value < 0 || Object.is(value, -0);
  if (exact === 0 || !Number.isFinite(exact) || Number.isNaN(actual) || isNegative(actual) !== isNegative(exact)) {
    return Infinity;
  }
  const exponent = Math.min(Math.floor(Math.log2(Math.abs(exact))), overflowExponent - 1);
  const ulp = 2 ** Math.max(exponent + 1 - precision, leastExponent);
  // An infinity stands for the first number that is too large.
  const units = Number.isFinite(actual) ? Math.abs(actual) / ulp : 2 ** (overflowExponent - 1 - exponent + precision);
  return Math.abs(units - Math.abs(exact) / ulp);
}
