// Writes random kernels that mean the same as JavaScript: results are wrapped to int32 or rounded to float32.
import { randomFraction } from "../support/generators.js";

/** The inputs have this many elements, and the outputs this many rows with a column per thread. */
export const INPUT_LENGTH = 64;
export const OUTPUT_ROWS = 8;

const INTEGER_LITERALS = [0, 1, 1, 2, 3, 5, 31, "(-1)", "(-4)", 2147483647, "(-2147483648)"];
const COMPARISONS = ["<", "<=", ">", ">=", "===", "!=="];

/**
 * A context says what code may use: the `ints`, `floats` and `truths` that it can assign, the `uniform` and other
 * `constants` that it can only read, the `exits` that it may take, and whether the group is still `together`.
 */
class ProgramWriter {
  #draws = 0;
  #names = 0;

  constructor(seed, { hasGroups, wideType, isExact }) {
    this.seed = seed;
    this.hasGroups = hasGroups;
    this.wideType = wideType;
    this.isExact = isExact;
  }

  below(count) {
    return Math.floor(count * randomFraction(this.#draws++, this.seed));
  }

  pick(choices) {
    const choice = choices[this.below(choices.length)];
    return typeof choice === "function" ? choice() : choice;
  }

  name() {
    return `v${this.#names++}`;
  }

  declarer() {
    return this.pick(["let", "let", "var"]);
  }

  uniformInt(context) {
    const leaf = () => this.pick([...context.uniform, this.below(4)]);
    return this.pick([leaf, () => `(${leaf()} + ${leaf()})`, () => `ints[${leaf()} & 63]`]);
  }

  index(context, depth) {
    return this.pick([
      `i + ${this.below(8)}`,
      "next",
      `Math.min(Math.max(i - ${this.below(4)}, 0), 17)`,
      () => `${this.int(context, depth - 1)} & 63`,
    ]);
  }

  int(context, depth = 2) {
    const leaves = [...context.ints, ...context.constants, "i", () => this.uniformInt(context)];
    if (depth <= 0) return this.pick([...leaves, () => this.pick(INTEGER_LITERALS)]);
    const int = () => this.int(context, depth - 1 - this.below(2));
    return this.pick([
      () => this.pick(leaves),
      () => `((${int()} ${this.pick(["+", "-"])} ${int()}) | 0)`,
      () => `((${int()} ${this.pick(["+", "-", "/", "%", "&", "|", "^", "<<", ">>"])} ${int()}) | 0)`,
      () => `Math.${this.pick(["imul", "min", "max"])}(${int()}, ${int()})`,
      () => `(${this.pick(["-", "~", "Math.abs", "Math.clz32"])}(${int()}) | 0)`,
      () => `(${this.truth(context, depth - 1)} ? ${int()} : ${int()})`,
      () => `ints[${this.index(context, depth)}]`,
      () => `intsOut.get(${this.below(OUTPUT_ROWS)}, i)`,
      () => (context.local ? `${context.local}[${this.pick([1, () => `${int()} & 3`])}]` : int()),
      () => `k.int32(${this.float(context, depth - 1)})`,
      () => this.item(context, depth - 1),
      () => `[${int()}, 7, ${int()}, -2][${int()} & 3]`,
    ]);
  }

  /** An item of a list or object that the program changes. */
  item(context, depth) {
    const index = () => this.pick([0, 1, () => `${this.int(context, depth)} & 1`]);
    return this.pick([
      () => `${this.pick(["pair", "other", "fixed", "same"])}[${index()}]`,
      () => `grid[${index()}][${index()}]`,
      "point.u",
      "point.v",
    ]);
  }

  /** None of these leaves two variables holding one list, which would be refused once that is changed. */
  listEffect(context) {
    const int = () => this.int(context, 1);
    return this.pick([
      () => `${this.item(context, 0)} ${this.pick(["=", "^="])} ${int()}`,
      () => `${this.item(context, 1)} ${this.pick(["=", "^="])} ${int()}`,
      () => `pair = ${this.truth(context, 1)} ? [${int()}, pair[0]] : [...grid[${int()} & 1]]`,
      () => `point = { ...point, u: ${int()} }`,
      () => `flip(${this.pick(["pair", "fixed", () => `grid[${int()} & 1]`])}, ${int()})`,
      "[pair, other] = [other, pair]",
      "[grid[0], grid[1]] = [grid[1], grid[0]]",
    ]);
  }

  float(context, depth = 2) {
    if (depth <= 0) return this.pick([...context.floats, "scale", 0.5, "(-2.25)"]);
    const float = () => this.float(context, depth - 1 - this.below(2));
    return this.pick([
      () => `Math.fround(${float()} ${this.pick(["+", "-", "*", this.isExact ? "/" : "*"])} ${float()})`,
      () =>
        `Math.fround(${this.pick(["-", "Math.abs", "Math.floor", "Math.round", this.isExact ? "Math.sqrt" : "Math.ceil"])}(${float()}))`,
      () => `k.float32(${this.int(context, depth - 1)})`,
      () => `(${this.truth(context, depth - 1)} ? ${float()} : ${float()})`,
      () => `floats[${this.index(context, depth)}]`,
    ]);
  }

  uniformTruth(context) {
    return `${this.uniformInt(context)} ${this.pick(COMPARISONS)} ${this.uniformInt(context)}`;
  }

  truth(context, depth = 2) {
    const simple = [...context.truths, `i < ${this.below(24)}`, () => this.uniformTruth(context)];
    if (depth <= 0) return `(${this.pick(simple)})`;
    const compare = (operand) => `${operand()} ${this.pick(COMPARISONS)} ${operand()}`;
    const truth = () => this.truth(context, depth - 1);
    return `(${this.pick([
      () => this.pick(simple),
      () => compare(() => this.int(context, depth - 1)),
      () => compare(() => this.float(context, depth - 1)),
      () => `${truth()} ${this.pick(["&&", "||"])} ${truth()}`,
      () => `!${truth()}`,
    ])})`;
  }

  effect(context) {
    const row = this.below(OUTPUT_ROWS);
    return this.pick([
      () => `${this.pick(context.ints)} = ${this.int(context)}`,
      () => `${this.pick(context.ints)} ^= ${this.int(context, 1)}`,
      () => this.listEffect(context),
      () => this.listEffect(context),
      () => `${this.pick(context.floats)} = ${this.float(context)}`,
      () => `${this.pick(context.truths)} = ${this.truth(context)}`,
      () => `intsOut[${row} * intsOut.shape[1] + i] ^= ${this.int(context)}`,
      () => `wide = k.${this.wideType}(wide * 0.5 + k.${this.wideType}(${this.int(context, 1)}))`,
      () => `floatsOut.set(${row}, i, ${this.float(context)})`,
      () => `k.atomicAdd(tally, ${this.int(context, 0)} & 3, ${this.int(context, 1)})`,
      () => `${this.truth(context, 1)} ${this.pick(["&&", "||"])} (${this.effect(context)}, ${this.effect(context)})`,
      () => (context.local ? `${context.local}[${this.int(context, 0)} & 3] = ${this.int(context)}` : "void 0"),
    ]);
  }

  /** While barriers may follow, threads can only leave together. */
  apart(context) {
    return context.together ? { ...context, together: false, exits: [] } : context;
  }

  branch(context, depth) {
    const isUniform = this.below(3) < (context.together ? 2 : 1);
    const inner = isUniform ? context : this.apart(context);
    const otherwise = this.below(2) ? ` else ${this.block(inner, depth, true)}` : "";
    const test = isUniform ? this.uniformTruth(context) : this.truth(context);
    return `if (${test}) ${this.block(inner, depth, true)}${otherwise}`;
  }

  loop(context, depth) {
    const isUniform = this.below(3) < (context.together ? 2 : 1);
    const outer = isUniform ? context : this.apart(context);
    const counter = this.name();
    const kind = isUniform && (context.together || !this.hasGroups) ? "uniform" : "constants";
    const label = this.name();
    const exits = ["break;", "continue;", `break ${label};`, `continue ${label};`, ...outer.exits];
    const body = this.block({ ...outer, exits, [kind]: [...outer[kind], counter] }, depth);
    const bound = `(${isUniform ? this.uniformInt(context) : this.int(context, 1)} & 3)`;
    return this.pick([
      `${label}: for (${this.declarer()} ${counter} = 0; ${counter} <= ${bound}; ${counter}++) ${body}`,
      `{ let ${counter} = 0; ${label}: while (${counter}++ < ${bound}) ${body} }`,
      `{ let ${counter} = 0; ${label}: do ${body} while (++${counter} < ${bound}); }`,
      `${label}: for (${this.declarer()} ${counter} of k.unroll(2)) ${body}`,
    ]);
  }

  switch(context, depth) {
    const isUniform = this.below(3) < (context.together ? 2 : 1);
    const outer = isUniform ? context : this.apart(context);
    const inner = { ...outer, exits: ["break;", ...outer.exits] };
    const cases = Array.from({ length: 1 + this.below(3) }, () => `case ${this.below(4)}`);
    if (this.below(2)) cases.splice(this.below(cases.length + 1), 0, "default");
    const bodies = cases.map((head) => `${head}: ${this.block(inner, depth, true)} ${this.pick(["", "break;"])}`);
    return `switch (${isUniform ? this.uniformInt(context) : this.int(context, 1)} & 3) {\n${bodies.join("\n")}\n}`;
  }

  labelled(context, depth) {
    const label = this.name();
    return `${label}: ${this.block({ ...context, exits: [`break ${label};`, ...context.exits] }, depth)}`;
  }

  call(context, depth) {
    const inner = { ...context, together: false, exits: [`return ${this.int(context, 1)};`] };
    return `${this.pick(context.ints)} = (() => { ${this.block(inner, depth)} return ${this.int(context)}; })();`;
  }

  reduction(context) {
    const [total, step] = [this.name(), this.name()];
    const inner = { ...context, constants: [...context.constants, step] };
    const item = `(ints[${step}] ^ ${this.int(inner)})`;
    const fold = this.pick([`(${total} + ${item}) | 0`, `Math.min(${total}, ${item})`, `${total} | ${item}`]);
    return `{ let ${total} = ${this.int(context, 0)};
      for (const ${step} of k.spread(${this.below(3)}, ${this.int(context, 0)} & 15)) {
        if (${this.truth(inner)}) continue; ${total} = ${fold}; }
      ${this.pick(context.ints)} = ${total}; }`;
  }

  exchange(context) {
    return `shared[k.thread] = ${this.int(context, 1)}; k.barrier();
      ${this.pick(context.ints)} ^= shared[(k.thread + ${1 + this.below(3)}) % k.groupSize]; k.barrier();`;
  }

  statement(context, depth) {
    const effect = () => `${this.effect(context)};`;
    const simple = [effect, effect, effect, ...(context.together ? [() => this.exchange(context)] : [])];
    if (depth <= 0) return this.pick(simple);
    const [branch, loop, call, choice, labelled] = [this.branch, this.loop, this.call, this.switch, this.labelled].map(
      (write) => write.bind(this, context, depth - 1),
    );
    const rare = () =>
      this.pick([call, call, choice, choice, labelled, this.hasGroups ? loop : () => this.reduction(context)]);
    return this.pick([...simple, branch, branch, branch, loop, rare]);
  }

  block(outer, depth, mayExit = false) {
    const own = this.name();
    const declares = this.below(3) === 0;
    const context = declares ? { ...outer, ints: [...outer.ints, own] } : outer;
    const lines = Array.from({ length: this.below(3) + (mayExit ? 0 : 1) }, () => this.statement(context, depth));
    if (declares) lines.unshift(`${this.declarer()} ${own} = ${this.int(outer, 1)} | 0;`);
    if (mayExit && context.exits.length > 0 && this.below(2)) lines.push(this.pick(context.exits));
    return `{\n${lines.join("\n")}\n}`;
  }

  program() {
    const context = {
      ints: ["a", "b", "c"],
      floats: ["x", "y"],
      truths: ["p"],
      uniform: ["n", ...(this.hasGroups ? ["k.group[0]"] : [])],
      constants: [],
      local: this.below(5) === 0 ? "local" : undefined,
      exits: ["return;"],
      together: this.hasGroups,
    };
    return `function random(k, ints, floats, intsOut, floatsOut, tally, count, factor) {
      const [i] = k.index, next = i + 1, n = count | 0, scale = k.float32(factor);
      ${this.hasGroups ? 'const shared = k.shared("int32", k.groupSize);' : ""}
      ${context.local ? 'const local = k.local("int32", 4);' : ""}
      let a = ints[i], b = i, c = n, x = floats[i], y = scale, p = a > 0, wide = k.${this.wideType}(i);
      let pair = [a, 1], other = [n, i], point = { u: 0, v: a };
      const fixed = [2, i], same = fixed, grid = [[0, a], [i, 3]];
      const flip = (list, bits) => { list[bits & 1] ^= bits; };
      ${this.block(context, 3)}
      ${this.block({ ...context, together: false }, 3)}
      intsOut.set(0, i, intsOut.get(0, i) ^ a ^ (b << 8) ^ (c << 16) ^ (p ? 1 : 0) ^ k.int32(wide));
      const items = [...pair, ...other, ...same, ...grid[0], ...grid[1], point.u, point.v];
      intsOut.set(1, i, items.reduce((hash, item) => Math.imul(hash, 31) ^ item, intsOut.get(1, i)));
      floatsOut.set(0, i, Math.fround(x + y));
    }`;
  }
}

/** Floats steer branches here, so no tolerance would do: quotients and roots are drawn only if the device `isExact`. */
export function randomProgram(seed, options) {
  return new Function(`return ${new ProgramWriter(seed, options).program()}`)();
}
