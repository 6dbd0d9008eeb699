/** IR to WGSL. */
import type { Block, KernelIR, Load, Memory, Statement, Store, Value, Variable } from "../../../compiler/ir.js";
import { isWide } from "../../../compiler/scalar-types.js";
import { allStatements, exitTargets } from "../../../compiler/walk.js";
import { DeviceError } from "../../../errors.js";
import { ceilDivide } from "../../../shape.js";
import { lacksFloat64 } from "../../contract.js";
import { BLOCK_THREADS } from "../../gpu/blocks.js";
import { type Schedule, scheduleThreads } from "../../gpu/schedule.js";
import { LaunchRecord } from "../../launch-record.js";
import { layOutArrays, type WordArray } from "./arrays.js";
import { Checks } from "./checks.js";
import { expression, literal, OPAQUE_ZERO, typeName } from "./expressions.js";
import { preludeFor } from "./prelude.js";

export interface Shader {
  /** Its entry point is `main`. Binding 0 is the launch record, and the buffers follow. */
  readonly code: string;
  /** For each further binding: its place among the launch's buffers, and whether it may be written. */
  readonly bindings: readonly { readonly position: number; readonly written: boolean; readonly holdsFaults: boolean }[];
  readonly sharedBytes: number;
}

export function emitWgsl(kernel: KernelIR): Shader {
  return new WgslEmitter(kernel).shader();
}

const AXES = ["z", "y", "x"];

function recordWord(byteOffset: number): string {
  return `record[${byteOffset >> 4}].${"xyzw"[(byteOffset >> 2) & 3]}`;
}

class WgslEmitter {
  readonly #kernel: KernelIR;
  readonly #record: LaunchRecord;
  readonly #schedule: Schedule;
  readonly #readsWhatItWrites: boolean;
  readonly #arrays: Map<Memory, WordArray>;
  readonly #used: Set<Value>;
  readonly #checks: Checks;
  readonly #names = new Map<object | string, string>();
  /** What stands at the top of the function: constants, parameters and variables. */
  readonly #head: string[] = [];
  readonly #lines: string[] = [];
  readonly #open: Block[] = [];
  readonly #quadStores = new Map<object, string[]>();

  constructor(kernel: KernelIR) {
    this.#kernel = kernel;
    this.#record = new LaunchRecord(kernel);
    this.#schedule = scheduleThreads(kernel);
    const statements = allStatements(this.#schedule.body);
    this.#readsWhatItWrites = statements.some(
      (access) =>
        (access.op === "load" || access.op === "atomic") && access.memory.space === "global" && access.memory.written,
    );
    this.#arrays = layOutArrays(kernel, this.#schedule.body);
    this.#used = new Set(statements.flatMap(({ args }) => args));
    this.#checks = new Checks(this.#schedule.body);
  }

  shader(): Shader {
    const { buffers, groupSize, faults, name } = this.#kernel;
    if ([...this.#used].some(({ type }) => type === "float64")) throw lacksFloat64(name, "webgpu");
    this.#locate();
    this.#body(this.#schedule.body);

    const arrays = [...new Set(this.#arrays.values())];
    const inSpace = (space: Memory["space"]): WordArray[] => arrays.filter(({ memory }) => memory.space === space);
    const bound = [
      ...inSpace("global"),
      ...(faults ? [{ name: "faults", type: "array<atomic<i32>>", memory: faults.memory }] : []),
    ];
    const main = [
      `@compute @workgroup_size(${groupSize ?? BLOCK_THREADS})`,
      "fn main(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {",
      `let ${OPAQUE_ZERO} = ${recordWord(LaunchRecord.BLOCK_SHAPE)} >> 31u;`,
      ...inSpace("local").map((array) => `var ${array.name}: ${array.type};`),
      ...this.#checks.declarations,
      ...this.#head,
      ...this.#lines,
      "}",
    ].join("\n");
    const code = [
      `@group(0) @binding(0) var<uniform> record: array<vec4u, ${ceilDivide(this.#record.byteLength, 16)}>;`,
      ...bound.map(
        (array, place) =>
          `@group(0) @binding(${place + 1}) var<storage, ${array.memory.written ? "read_write" : "read"}> ${array.name}: ${array.type};`,
      ),
      ...inSpace("shared").map((array) => `var<workgroup> ${array.name}: ${array.type};`),
      ...preludeFor(main),
      main,
    ].join("\n");
    return {
      code,
      bindings: bound.map(({ memory }) => ({
        position: buffers.indexOf(memory),
        written: memory.written,
        holdsFaults: memory === faults?.memory,
      })),
      sharedBytes: inSpace("shared").reduce((bytes, { wordCount }) => bytes + 16 * ceilDivide(wordCount, 4), 0),
    };
  }

  /** A workgroup's shape is fixed when it is compiled, so plain kernels fold a flat one into each launch's shape. */
  #locate(): void {
    const { row } = this.#schedule;
    const lines = this.#lines;
    const shape = recordWord(LaunchRecord.BLOCK_SHAPE);
    if (!this.#kernel.groupSize) {
      lines.push(`let bits = (vec3u(${shape}) >> vec3u(0u, 8u, 16u)) & vec3u(255u);`);
      lines.push(
        "let within = vec3u(extractBits(thread, 0u, bits.x), extractBits(thread, bits.x, bits.y), thread >> (bits.x + bits.y));",
      );
    }
    for (const [axis, name] of AXES.entries()) {
      const place = `(block.${name} + ${recordWord(LaunchRecord.ORIGIN + 4 * axis)})`;
      const span = axis === 2 ? recordWord(LaunchRecord.ROW_SPAN) : `(1u << bits.${name})`;
      lines.push(`let extent${axis} = i32(${recordWord(LaunchRecord.EXTENT + 4 * axis)});`);
      lines.push(
        `let position${axis} = i32(${this.#kernel.groupSize ? place : `${place} * ${span} + within.${name}`});`,
      );
      if (axis !== 2 || !row) continue;
      lines.push(`let ${this.#of(row.step)} = 1i << bits.x;`);
      lines.push(`let ${this.#of(row.end)} = i32(min((${place} + 1u) * ${span}, u32(extent2)));`);
    }
    const outside = [0, 1, 2].map((axis) => `(u32(position${axis}) >= u32(extent${axis}))`);
    if (!this.#kernel.groupSize) lines.push(`if (${outside.join(" | ")}) { return; }`);
  }

  #body(body: readonly Statement[]): void {
    for (const statement of body) this.#statement(statement);
  }

  #statement(statement: Statement): void {
    const lines = this.#lines;
    const operands = statement.args.map((value) => this.#of(value));
    if ("memory" in statement && statement.args.length > 0)
      operands[0] = this.#checks.confine(this.#arrays.get(statement.memory), operands[0]);
    switch (statement.op) {
      case "declare":
      case "assign":
        lines.push(`${this.#variable(statement.variable)} = ${operands[0]};`);
        break;
      case "read":
        lines.push(`let ${this.#of(statement)} = ${this.#variable(statement.variable)};`);
        break;
      case "load":
        this.#load(statement, operands[0]);
        break;
      case "store":
        this.#store(statement, operands);
        break;
      case "atomic": {
        const code = this.#array(statement).atomic(statement, operands, this.#of(statement), this.#used.has(statement));
        if (code === undefined) throw this.#lacksWideAtomic();
        lines.push(code);
        break;
      }
      case "check":
        lines.push(this.#checks.check(statement, operands, this.#of(this.#kernel.faults?.at as Value)));
        break;
      case "if":
        lines.push(`if (${operands[0]}) {`);
        this.#body(statement.whenTrue);
        if (statement.whenFalse.length > 0) lines.push("} else {");
        this.#body(statement.whenFalse);
        lines.push("}");
        break;
      case "block":
      case "loop":
        this.#block(statement);
        break;
      case "exit":
        lines.push(
          statement.target === this.#open.at(-1) ? "break;" : `${this.#leaving(statement.target)} = true; break;`,
        );
        break;
      case "barrier":
        lines.push(`${this.#readsWhatItWrites ? "storageBarrier(); " : ""}workgroupBarrier();`);
        break;
      case "spread":
        throw new Error("Spreads become loops when a kernel is scheduled.");
      case "declareArray":
        break;
      default:
        lines.push(`let ${this.#of(statement)} = ${expression(statement, operands)};`);
    }
  }

  /** WGSL can leave only the innermost loop, so an exit from further out sets a flag that the loops between pass on. */
  #block(block: Block): void {
    const lines = this.#lines;
    const start = lines.push("loop {") - 1;
    lines.push(...this.#checks.escape(block));
    this.#open.push(block);
    this.#body(block.body);
    this.#open.pop();
    lines.push(block.op === "block" && block.body.at(-1)?.op !== "exit" ? "break; }" : "}");
    if (this.#names.has(block)) lines[start] = `${this.#leaving(block)} = false; loop {`;
    const outer = [...exitTargets(block.body)].filter((target) => this.#open.includes(target));
    if (outer.length > 0) lines.push(`if (${outer.map((target) => this.#leaving(target)).join(" | ")}) { break; }`);
  }

  #load(load: Load, index: string): void {
    const array = this.#array(load);
    const { wide } = load;
    if (!wide || !array.isQuads) {
      this.#lines.push(`let ${this.#of(load)} = ${array.load(load, index)};`);
      return;
    }
    if (!this.#names.has(wide.quad)) this.#lines.push(`let ${this.#name(wide.quad)} = ${array.loadQuad(load, index)};`);
    this.#lines.push(`let ${this.#of(load)} = ${this.#name(wide.quad)}[${wide.position}];`);
  }

  #store(store: Store, [index, value]: readonly string[]): void {
    const array = this.#array(store);
    if (!store.wide || !array.isQuads) {
      this.#lines.push(array.store(store, index, value));
      return;
    }
    const values = [...(this.#quadStores.get(store.wide.quad) ?? []), value];
    this.#quadStores.set(store.wide.quad, values);
    if (values.length === 4) this.#lines.push(array.storeQuad(index, values));
  }

  #lacksWideAtomic(): DeviceError {
    const has = "webgpu has 64-bit atomics only as atomicAdd, atomicAnd and atomicOr whose result is not used";
    return new DeviceError(this.#kernel.name, `${has}. Use a 32-bit dtype, or run on "cpu" or "cuda".`);
  }

  #array({ memory }: { memory: Memory }): WordArray {
    return this.#arrays.get(memory) as WordArray;
  }

  /** Constants are named too: WGSL works out expressions of literals itself, and refuses those that overflow. */
  #of(value: Value): string {
    if ("axis" in value) return value.op === "thread" ? "i32(thread)" : `${value.op}${value.axis}`;
    if (value.op === "constant") return this.#name(literal(value), (name) => `let ${name} = ${literal(value)};`);
    if (value.op !== "parameter") return this.#name(value);
    const offset = this.#record.scalarOffset(value.slot);
    const words = isWide(value.type) ? `vec2u(${recordWord(offset)}, ${recordWord(offset + 4)})` : recordWord(offset);
    return `bitcast<${typeName(value.type)}>(${words})`;
  }

  #variable(variable: Variable): string {
    return this.#name(variable, (name) => `var ${name}: ${typeName(variable.type)};`);
  }

  #leaving(block: Block): string {
    return this.#name(block, (name) => `var ${name}: bool;`);
  }

  #name(key: object | string, declare?: (name: string) => string): string {
    let name = this.#names.get(key);
    if (name === undefined) {
      name = `v${this.#names.size}`;
      this.#names.set(key, name);
      if (declare) this.#head.push(declare(name));
    }
    return name;
  }
}
