import { uniformNoise } from "../support/generators.js";
import { filled } from "../support/host-arrays.js";
import { assertMatchesJavaScript, inEveryMode, written } from "./support.js";

const WIDTH = 43;
const input = uniformNoise([WIDTH], { seed: 1, dtype: "int32", low: -3, high: 12 });
// Lanes that agree take another path than lanes that differ.
input.data.fill(5, 8, 16).fill(-1, 16, 24);

const KERNELS = {
  "early returns": (k, a, out) => {
    const [i] = k.index;
    if (a[i] < 0) return;
    out[i] = 1;
    if (a[i] > 3) {
      if (a[i] % 2 === 0) return;
      out[i] = 2;
    }
    out[i] += 10;
  },
  "break and continue in nested, divergent loops": (k, a, out) => {
    const [i] = k.index;
    for (let outer = 0; outer < a[i]; outer++) {
      if (outer === 2) continue;
      for (let inner = 0; ; inner++) {
        if (inner > outer) break;
        if ((inner + i) % 3 === 0) continue;
        if (out[i] > 60) return;
        out[i] += inner;
      }
    }
    out[i] = -out[i];
  },
  "while and do": (k, a, out) => {
    const [i] = k.index;
    let left = a[i];
    while (left > 4) left -= 3;
    do {
      if (left-- === 2) continue;
      out[i]++;
    } while (left > 0);
  },
  "short circuits, which guard loads and effects": (k, a, out) => {
    const [i] = k.index;
    let calls = 0;
    const counted = (truth) => ++calls && truth;
    if ((i > 0 && counted(a[i - 1] > 2)) || (i + 1 < a.length && counted(a[i + 1] > 2))) calls += 10;
    calls ||= 7;
    calls &&= calls + 1;
    out[i] = calls;
  },
  "the order of evaluation": (k, a, out) => {
    const [i] = k.index;
    let n = a[i];
    out[i] += n++ * 100 + n - --n * ++n + out[i]++;
  },
  "unrolled loops with exits": (k, a, out) => {
    const [i] = k.index;
    for (const step of k.unroll(1, 6)) {
      if (step === a[i]) continue;
      if (step + 4 === a[i]) break;
      out[i] += step;
    }
    for (const [scale, offset] of [
      [2, 1],
      [3, -1],
    ])
      out[i] = out[i] * scale + offset;
  },
  "shadowed names": (k, a, out) => {
    const [i] = k.index;
    let n = a[i];
    if (n > 2) {
      let n = i;
      n *= 2;
      out[i] = n;
    }
    n += 1;
    out[i] += n;
  },
  "closures, defaults, tuples and objects": (k, a, out) => {
    const [i] = k.index;
    let total = 0;
    const add = (value, times = 2) => {
      total += value * times;
    };
    const [low, high, ...rest] = [...ordered(a[i], 4), 7, 8];
    const { span } = { span: high - low };
    add(span);
    add(Math.max(...rest.map((item, place) => item * low + place)), 1);
    out[i] = total;

    function ordered(first, second) {
      if (first > second) return [second, first];
      return [first, second];
    }
  },
  "helpers and constants": (k, a, out) => {
    const [i] = k.index;
    out[i] = k.mode === "search" ? k.find(a, a[i] + k.settings.offset) : k.missing();
    for (const weight of k.weights) out[i] += k.twice(weight);
  },
  "a helper that returns from an unrolled loop": (k, a, out) => {
    const firstAbove = (value) => {
      for (const limit of [2, 6, Infinity]) if (limit === Infinity || value < limit) return Math.min(limit, 9);
    };
    out[k.index[0]] = firstAbove(a[k.index[0]]);
  },
  "a list and an object from the one way out of a divergent loop": (k, a, out) => {
    const climb = (limit, wrap) => {
      for (let step = 0; ; step++) if (step >= limit) return wrap(2 * step);
    };
    const [i] = k.index;
    out[i] = climb(a[i], (value) => [value])[0] + 100 * climb(i % 5, (value) => ({ value })).value;
  },
  "a method's syntax"(k, a, out) {
    out[k.index[0]] = a[k.index[0]];
  },
  "minified branches": written(
    "(e,t,n)=>{let[r]=e.index,o=t[r];for(;o>8;)o--,n[r]++;o>2&&(n[r]+=o,o<5||n.set(r,0)),o?o<1/0&&n[r]++:n.set(r,!0)}",
  ),
  "a minified body that is one condition": written("({index:[r]},t,n)=>t[r]>2&&n.set(r,1)"),
  "minified returns of values that nobody uses": written(
    "(e,t,n)=>{let[r]=e.index,f=o=>o>4&&n.set(r,o);if(t[r]<0)return n[r]=7;if(t[r]<2)return void(r>9&&n.set(r,3));f(t[r])}",
  ),
  "var in loops that follow each other": written(
    "function(e,t,n){var r=e.index[0];for(var o=0;o<2;o++)n[r]++;for(var o=0;o<t[r];o++)n[r]+=o}",
  ),
};

const options = {
  constants: { mode: "search", settings: { offset: 1 }, weights: Int32Array.of(1, 2, 3) },
  helpers: {
    find(_, values, wanted) {
      for (let place = 0; place < values.length; place++) if (values[place] === wanted) return place;
      return -1;
    },
    sum: (_, a, b) => a + b,
    twice: (k, value) => k.sum(value, value),
  },
};

inEveryMode("control flow", (test) => {
  for (const [title, source] of Object.entries(KERNELS)) {
    test(title, (run) => assertMatchesJavaScript(run, source, [WIDTH], [input, filled([WIDTH], "int32", 3)], options));
  }
});
