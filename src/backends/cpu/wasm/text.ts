/** A kernel's WebAssembly in the text format. It is read back from the very bytes that run. */

import { CAN_SHARE_MEMORY } from "#backends/cpu/host";
import type { KernelIR } from "../../../compiler/ir.js";
import { MOST_PAGES } from "../layout.js";
import { assemble } from "./emit.js";
import { instructionNames } from "./names.js";

class Reader {
  #at = 0;

  constructor(readonly bytes: Uint8Array) {}

  get isDone(): boolean {
    return this.#at === this.bytes.length;
  }

  take(count: number): Uint8Array {
    this.#at += count;
    return this.bytes.slice(this.#at - count, this.#at);
  }

  integer(isSigned = false): bigint {
    let [value, bits] = [0n, 0];
    for (let byte = 0x80; byte >= 0x80; bits += 7) {
      [byte] = this.take(1);
      value |= BigInt(byte & 0x7f) << BigInt(bits);
    }
    return isSigned ? BigInt.asIntN(bits, value) : value;
  }
}

function floatText(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value).replace("Infinity", "inf").replace("NaN", "nan");
}

function immediates(name: string, code: Reader): (string | number | bigint)[] {
  if (name === "block" || name === "loop" || name === "if") {
    // The block's type, which is always empty.
    code.take(1);
    return [];
  }
  if (name === "f32.const") return [floatText(new Float32Array(code.take(4).buffer)[0])];
  if (name === "f64.const") return [floatText(new Float64Array(code.take(8).buffer)[0])];
  if (name === "v128.const") return ["i32x4", ...new Int32Array(code.take(16).buffer)];
  if (name === "i8x16.shuffle") return [...code.take(16)];
  if (/^(local|br)|const$/.test(name)) return [code.integer(name.endsWith("const"))];
  const [alignment, offset] = /load|store|atomic/.test(name) ? [code.integer(), code.integer()] : [];
  const access = alignment === undefined ? [] : [`offset=${offset}`, `align=${1n << alignment}`];
  return name.endsWith("_lane") ? [...access, ...code.take(1)] : access;
}

export function listWasm(kernel: KernelIR): string {
  const { locals, instructions } = assemble(kernel).code;
  const names = instructionNames();
  const code = new Reader(Uint8Array.from(instructions));
  const lines: string[] = [];
  for (let depth = 2; !code.isDone; ) {
    const [first] = code.take(1);
    const name = names.get(first >= 0xfc ? `${first},${code.integer()}` : String(first)) as string;
    if (name === "end" || name === "else") depth--;
    lines.push("  ".repeat(depth) + [name, ...immediates(name, code)].join(" "));
    if (["block", "loop", "if", "else"].includes(name)) depth++;
  }
  return [
    "(module",
    `  (import "env" "memory" (memory 1 ${MOST_PAGES}${CAN_SHARE_MEMORY ? " shared" : ""}))`,
    '  (func (export "run") (param i32 i32 i32)',
    `    (local ${locals.join(" ")})`,
    ...lines,
    "  ))\n",
  ].join("\n");
}
