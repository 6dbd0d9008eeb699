/** Complex arithmetic, and forward transforms of a few values in registers. */
import type { Thread } from "../../compiler/language.js";
import type { Complex } from "../../dtype.js";

export interface ButterflyThread extends Thread {
  plus(a: Complex, b: Complex): Complex;
  minus(a: Complex, b: Complex): Complex;
  times(a: Complex, b: Complex): Complex;
  butterfly(values: readonly Complex[]): Complex[];
  evenButterfly(values: readonly Complex[]): Complex[];
  oddButterfly(values: readonly Complex[]): Complex[];
}

function plus(_k: Thread, a: Complex, b: Complex): Complex {
  return { re: a.re + b.re, im: a.im + b.im };
}

function minus(_k: Thread, a: Complex, b: Complex): Complex {
  return { re: a.re - b.re, im: a.im - b.im };
}

function times(k: Thread, a: Complex, b: Complex): Complex {
  return { re: a.re * b.re - a.im * b.im, im: k.fma(a.re, b.im, a.im * b.re) };
}

function butterfly(k: ButterflyThread, values: readonly Complex[]): readonly Complex[] {
  if (values.length === 1) return values;
  return values.length % 2 === 0 ? k.evenButterfly(values) : k.oddButterfly(values);
}

function evenButterfly(k: ButterflyThread, values: readonly Complex[]): Complex[] {
  const half = values.length / 2;
  const evens = k.butterfly(k.unroll(half).map((place) => values[2 * place]));
  const odds = k.butterfly(k.unroll(half).map((place) => values[2 * place + 1]));
  const turned = odds.map((value, place) => {
    if (place === 0) return value;
    if (2 * place === half) return { re: value.im, im: -value.re };
    const angle = (-Math.PI * place) / half;
    return k.times(value, { re: Math.cos(angle), im: Math.sin(angle) });
  });
  return [
    ...evens.map((value, place) => k.plus(value, turned[place])),
    ...evens.map((value, place) => k.minus(value, turned[place])),
  ];
}

/** Values at opposite places meet the same cosines and opposite sines, and so do opposite frequencies. */
function oddButterfly(k: ButterflyThread, values: readonly Complex[]): Complex[] {
  const radix = values.length;
  const places = k.unroll(1, (radix + 1) / 2);
  const sums = places.map((place) => k.plus(values[place], values[radix - place]));
  const differences = places.map((place) => k.minus(values[place], values[radix - place]));
  const addScaled = (total: Complex, value: Complex, factor: number): Complex => ({
    re: k.fma(value.re, factor, total.re),
    im: k.fma(value.im, factor, total.im),
  });
  const opposites = places.map((frequency) => {
    const angles = places.map((place) => (2 * Math.PI * ((frequency * place) % radix)) / radix);
    const even = sums.reduce((total, sum, i) => addScaled(total, sum, Math.cos(angles[i])), values[0]);
    const odd = differences.reduce((total, step, i) => addScaled(total, step, Math.sin(angles[i])), { re: 0, im: 0 });
    const turned = { re: odd.im, im: -odd.re };
    return [k.plus(even, turned), k.minus(even, turned)];
  });
  return [
    sums.reduce((total, sum) => k.plus(total, sum), values[0]),
    ...opposites.map((pair) => pair[0]),
    ...places.map((place) => opposites[places.length - place][1]),
  ];
}

export const BUTTERFLY_HELPERS = { plus, minus, times, butterfly, evenButterfly, oddButterfly };
