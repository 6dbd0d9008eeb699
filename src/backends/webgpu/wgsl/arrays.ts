/**
 * Arrays in WGSL, whose memory has only 32-bit words. Narrow elements of a buffer share a word, and are changed by
 * atomics so that neighbouring threads do not undo each other. 64-bit elements take two words.
 */
import type { Atomic, KernelIR, Load, Memory, Statement, Store } from "../../../compiler/ir.js";
import { isWide, registerType } from "../../../compiler/scalar-types.js";
import { allStatements } from "../../../compiler/walk.js";
import { type DType, isFloat, isSigned, itemSize } from "../../../dtype.js";
import { typeName } from "./expressions.js";

/** One WGSL variable. Arguments that are the same buffer share one, as a buffer that is written may be bound only once. */
export class WordArray {
  readonly name: string;
  readonly memory: Memory;
  readonly #word: string;
  readonly #isAtomic: boolean;
  /** Whether it is declared as vectors of four, which is so if it is never accessed in any other way. */
  readonly isQuads: boolean;

  constructor(name: string, memory: Memory, accesses: readonly (Load | Store | Atomic)[]) {
    this.name = name;
    this.memory = memory;
    const storesPartsOfWords =
      memory.space === "global" &&
      accesses.some((access) => access.op === "store" && itemSize(access.memory.dtype) < 4);
    this.#isAtomic = storesPartsOfWords || accesses.some(({ op }) => op === "atomic");
    this.isQuads = memory.space === "global" && accesses.every((access) => access.op !== "atomic" && access.wide);
    this.#word = memory.dtype === "int32" ? "i32" : memory.dtype === "float32" && !this.#isAtomic ? "f32" : "u32";
  }

  /** What a shared or local array takes. Its narrow elements have a word each. */
  get wordCount(): number {
    return this.memory.length * Math.max(itemSize(this.memory.dtype) / 4, 1);
  }

  /** An expression for the number of elements, a buffer's padding included. */
  get length(): string {
    const { space, dtype, length } = this.memory;
    if (space !== "global") return `${length}u`;
    return `arrayLength(&${this.name}) * ${this.isQuads ? 16 : 4}u / ${itemSize(dtype)}u`;
  }

  get type(): string {
    const element = this.#isAtomic ? `atomic<${this.#word}>` : this.isQuads ? `vec4<${this.#word}>` : this.#word;
    return this.memory.space === "global" ? `array<${element}>` : `array<${element}, ${this.wordCount}>`;
  }

  loadQuad({ type }: Load, index: string): string {
    return `bitcast<vec4<${typeName(type)}>>(${this.name}[u32(${index}) >> 2u])`;
  }

  storeQuad(index: string, values: readonly string[]): string {
    return `${this.name}[u32(${index}) >> 2u] = bitcast<vec4<${this.#word}>>(vec4(${values.join(", ")}));`;
  }

  load({ memory: { dtype }, type, uniform }: Load, index: string): string {
    const read = (place: string, as = "u32"): string => {
      const element = `${this.name}[${place}]`;
      return this.#as(
        as,
        uniform ? `workgroupUniformLoad(&${element})` : this.#isAtomic ? `atomicLoad(&${element})` : element,
        this.#word,
      );
    };
    if (isWide(type))
      return `vec2u(${wordsOf(index)
        .map((place) => read(place))
        .join(", ")})`;
    if (itemSize(dtype) === 4) return read(index, typeName(type));
    const { word, shift, bits } = this.#field(dtype, index);
    const field = `extractBits(${read(word, isSigned(dtype) ? "i32" : "u32")}, ${shift}, ${bits}u)`;
    return dtype === "bool" ? `(${field} != 0u)` : `i32(${field})`;
  }

  store({ memory: { dtype } }: Store, index: string, value: string): string {
    const write = (place: string, word: string, from = "u32"): string => {
      const [element, converted] = [`${this.name}[${place}]`, this.#as(this.#word, word, from)];
      return this.#isAtomic ? `atomicStore(&${element}, ${converted});` : `${element} = ${converted};`;
    };
    if (itemSize(dtype) === 8)
      return wordsOf(index)
        .map((place, half) => write(place, `${value}[${half}]`))
        .join(" ");
    if (itemSize(dtype) === 4) return write(index, value, typeName(registerType(dtype)));
    if (this.memory.space !== "global") return write(index, `u32(${value})`);

    const { word, shift, bits } = this.#field(dtype, index);
    const change = (operation: string, operand: string): string =>
      `${operation}(&${this.name}[${word}], ${this.#as(this.#word, operand, "u32")});`;
    const [ones, zeros] = ["", "~"].map((flip) => `((${flip}u32(${value}) & ${2 ** bits - 1}u) << ${shift})`);
    // Neither step touches a bit that is to stay, so threads that store the same value cannot get in each other's way.
    const [clear, set] = [change("atomicAnd", `~${zeros}`), change("atomicOr", ones)];
    // Even a bool needs both, since a new array holds whatever its buffer held before.
    return `${clear} ${set}`;
  }

  /** Statements that declare `result`, or undefined for the 64-bit atomics that two 32-bit ones cannot make. */
  atomic(
    { operation, type }: Atomic,
    [index, first, second]: readonly string[],
    result: string,
    isUsed: boolean,
  ): string | undefined {
    const at = (place: string): string => `&${this.name}[${place}]`;
    const builtin = `atomic${operation[0].toUpperCase()}${operation.slice(1)}`;
    if (isWide(type)) {
      const [low, high] = wordsOf(index).map(at);
      if (isUsed || !["add", "and", "or"].includes(operation)) return undefined;
      if (operation !== "add") return `${builtin}(${low}, ${first}.x); ${builtin}(${high}, ${first}.y);`;
      const carried = `let ${result} = ${first}.y + u32(atomicAdd(${low}, ${first}.x) + ${first}.x < ${first}.x);`;
      return `${carried} if (${result} != 0u) { atomicAdd(${high}, ${result}); }`;
    }
    if (operation !== "compareExchange" && !isFloat(type)) return `let ${result} = ${builtin}(${at(index)}, ${first});`;

    if (isFloat(type) && !isUsed) {
      // Threads take the total out, add to it and put it back, and carry on with whatever they displace. They thus
      // merge their parts, where with compare-and-swap all but one would start again each time.
      const total = `bitcast<f32>(atomicExchange(${at(index)}, 0u)) + bitcast<f32>(${result})`;
      const step = `let total = bitcast<u32>(${total}); ${result} = atomicExchange(${at(index)}, total);`;
      return `var ${result} = bitcast<u32>(${first}); loop { ${step} if (${result} == 0u) { break; } }`;
    }
    // The exchange may fail for no reason, and is then tried again.
    const attempt = (expected: string, wanted: string): string =>
      `let attempt = atomicCompareExchangeWeak(${at(index)}, ${expected}, ${wanted});`;
    if (!isFloat(type)) {
      const step = `${attempt(first, second)} ${result} = attempt.old_value; if (attempt.exchanged || ${result} != ${first}) { break; }`;
      return `var ${result}: ${typeName(type)}; loop { ${step} }`;
    }
    const step = `${attempt(`${result}Bits`, `bitcast<u32>(bitcast<f32>(${result}Bits) + ${first})`)} if (attempt.exchanged) { break; } ${result}Bits = attempt.old_value;`;
    return `var ${result}Bits = atomicLoad(${at(index)}); loop { ${step} } let ${result} = bitcast<f32>(${result}Bits);`;
  }

  #field(dtype: DType, index: string): { word: string; shift: string; bits: number } {
    const bits = 8 * itemSize(dtype);
    if (this.memory.space !== "global") return { word: index, shift: "0u", bits };
    const perWord = 32 / bits;
    return {
      word: `u32(${index}) >> ${Math.log2(perWord)}u`,
      shift: `((u32(${index}) & ${perWord - 1}u) * ${bits}u)`,
      bits,
    };
  }

  #as(wanted: string, word: string, own: string): string {
    return wanted === own ? word : `bitcast<${wanted}>(${word})`;
  }
}

function wordsOf(index: string): string[] {
  return [`2u * u32(${index})`, `2u * u32(${index}) + 1u`];
}

/** The variable behind each memory that a body accesses. */
export function layOutArrays({ buffers }: KernelIR, body: readonly Statement[]): Map<Memory, WordArray> {
  const ownerOf = (memory: Memory): Memory => (memory.sameAs === undefined ? memory : buffers[memory.sameAs]);
  const accesses = new Map<Memory, (Load | Store | Atomic)[]>();
  for (const statement of allStatements(body)) {
    if (statement.op !== "load" && statement.op !== "store" && statement.op !== "atomic") continue;
    const owner = ownerOf(statement.memory);
    if (!accesses.has(owner)) accesses.set(owner, []);
    accesses.get(owner)?.push(statement);
  }
  const arrays = new Map<Memory, WordArray>();
  for (const [number, [owner, uses]] of [...accesses].entries()) {
    const array = new WordArray(`array${number}`, owner, uses);
    for (const { memory } of uses) arrays.set(memory, array);
  }
  return arrays;
}
