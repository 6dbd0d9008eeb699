/** IR to PTX. The driver's assembler allocates registers, schedules and hoists, so this stays a plain translation. */
import type {
  Atomic,
  Block,
  Builtin,
  Check,
  KernelIR,
  Load,
  Memory,
  Statement,
  Store,
  Value,
  Variable,
} from "../../compiler/ir.js";
import { memoriesOf, splitOffset } from "../../compiler/walk.js";
import { itemSize } from "../../dtype.js";
import { BLOCK_THREADS } from "../gpu/blocks.js";
import { type Schedule, scheduleThreads } from "../gpu/schedule.js";
import { LaunchRecord } from "../launch-record.js";
import {
  bitsSuffix,
  immediate,
  pureLines,
  REGISTER_FILES,
  type RegisterFile,
  registerFile,
  suffix,
} from "./ptx-types.js";

/** CUDA 10.0 and Pascal: a driver refuses any PTX that is newer than itself, and compiles older PTX for any card. */
const HEADER = [".version 6.3", ".target sm_60", ".address_size 64"];
export const LEAST_COMPUTE_CAPABILITY = 6;

/** Asking for this many resident threads caps each at 128 registers. */
const LEAST_RESIDENT_THREADS = 512;
const AXES = ["z", "y", "x"];

export function entryName(kernel: KernelIR): string {
  return `voxkiln_${kernel.name.replace(/\W/g, "_")}`;
}

export function emitPtx(kernel: KernelIR): string {
  return new PtxEmitter(kernel).text();
}

class PtxEmitter {
  readonly #kernel: KernelIR;
  readonly #schedule: Schedule;
  readonly #record: LaunchRecord;
  readonly #lines: string[] = [];
  readonly #counts: Record<RegisterFile, number> = { p: 0, r: 0, rd: 0, f: 0, fd: 0 };
  readonly #registers = new Map<Value | Variable | Memory | string, string>();
  readonly #ends = new Map<Block, string>();
  /** The registers of wide loads that are made, and the operands of wide stores that are not yet. */
  readonly #quads = new Map<object, string[]>();
  readonly #fault = { site: this.#fresh("r"), index: this.#fresh("r"), length: this.#fresh("r") };
  /** Where each check leads if it fails. These lines follow the kernel, out of the way of the rest. */
  readonly #failures: string[] = [];
  #labelCount = 0;

  constructor(kernel: KernelIR) {
    this.#kernel = kernel;
    this.#schedule = scheduleThreads(kernel);
    this.#record = new LaunchRecord(kernel);
  }

  text(): string {
    const { groupSize, faults } = this.#kernel;
    const arrays = this.#prologue();
    this.#body(this.#schedule.body);
    this.#emit("ret");
    if (faults) this.#reportFault(faults.memory, faults.at);
    const threads = groupSize ?? BLOCK_THREADS;
    const blocks = Math.min(Math.ceil(LEAST_RESIDENT_THREADS / threads), 16);
    return [
      ...HEADER,
      `.visible .entry ${entryName(this.#kernel)}(.param .align 8 .b8 record[${this.#record.byteLength}])`,
      `.maxntid ${threads}, 1, 1`,
      ...(groupSize ? [`.minnctapersm ${blocks}`] : []),
      "{",
      ...Object.entries(REGISTER_FILES).map(
        ([file, type]) => `  .reg .${type} %${file}<${this.#counts[file as RegisterFile] + 1}>;`,
      ),
      ...arrays,
      ...this.#lines,
      "}\n",
    ].join("\n");
  }

  /** Loads the record and finds the thread's place. Returns the declarations of shared and local arrays. */
  #prologue(): string[] {
    const { buffers, parameters, body } = this.#kernel;
    for (const [position, memory] of buffers.entries()) {
      const pointer = this.#named(memory, "rd");
      this.#emit(
        `ld.param.u64 ${pointer}, [record+${this.#record.bufferOffset(position)}]`,
        `cvta.to.global.u64 ${pointer}, ${pointer}`,
      );
    }
    for (const [slot, type] of parameters.entries()) {
      this.#emit(
        `ld.param.${suffix(type)} ${this.#named(`parameter ${slot}`, registerFile(type))}, [record+${this.#record.scalarOffset(slot)}]`,
      );
    }
    this.#emit(`mov.u32 ${this.#builtin("thread", 0)}, %tid.x`);
    for (const axis of [0, 1, 2]) this.#locate(axis);
    if (!this.#kernel.groupSize) this.#leaveIfOutside();

    const onChip = [...memoriesOf(body)].filter(({ space }) => space !== "global");
    return onChip.map((memory, number) => {
      const isShared = memory.space === "shared";
      this.#emit(`mov.${isShared ? "u32" : "u64"} ${this.#named(memory, isShared ? "r" : "rd")}, array${number}`);
      return `  .${memory.space} .align 16 .b8 array${number}[${memory.length * itemSize(memory.dtype)}];`;
    });
  }

  #locate(axis: number): void {
    const special = (name: string): string => {
      const register = this.#fresh("r");
      this.#emit(`mov.u32 ${register}, %${name}.${AXES[axis]}`);
      return register;
    };
    const [position, extent] = [this.#builtin("position", axis), this.#builtin("extent", axis)];
    this.#emit(
      `ld.param.u32 ${extent}, [record+${LaunchRecord.EXTENT + 4 * axis}]`,
      `ld.param.u32 ${position}, [record+${LaunchRecord.ORIGIN + 4 * axis}]`,
    );
    this.#emit(`add.u32 ${position}, ${position}, ${special("ctaid")}`);
    if (this.#kernel.groupSize) return;

    const threads = special("ntid");
    let span = threads;
    if (axis === 2 && this.#schedule.row) {
      const { end, step } = this.#schedule.row;
      span = this.#fresh("r");
      this.#emit(`ld.param.u32 ${span}, [record+${LaunchRecord.ROW_SPAN}]`, `mov.u32 ${this.#of(step)}, ${threads}`);
      this.#emit(
        `mad.lo.u32 ${this.#of(end)}, ${position}, ${span}, ${span}`,
        `min.u32 ${this.#of(end)}, ${this.#of(end)}, ${extent}`,
      );
    }
    this.#emit(`mad.lo.u32 ${position}, ${position}, ${span}, ${special("tid")}`);
  }

  /** One test for all axes, so that reading the three places overlaps. */
  #leaveIfOutside(): void {
    const outside = this.#fresh("p");
    for (const axis of [0, 1, 2]) {
      const operands = `${outside}, ${this.#builtin("position", axis)}, ${this.#builtin("extent", axis)}`;
      this.#emit(axis === 0 ? `setp.ge.u32 ${operands}` : `setp.ge.or.u32 ${operands}, ${outside}`);
    }
    this.#emit(`@${outside} ret`);
  }

  #body(body: readonly Statement[]): void {
    for (const statement of body) this.#statement(statement);
  }

  #statement(statement: Statement): void {
    switch (statement.op) {
      case "declare":
      case "assign":
        this.#emit(
          `mov.${bitsSuffix(statement.variable.type)} ${this.#of(statement.variable)}, ${this.#of(statement.args[0])}`,
        );
        break;
      case "read":
        this.#emit(`mov.${bitsSuffix(statement.type)} ${this.#of(statement)}, ${this.#of(statement.variable)}`);
        break;
      case "load":
        this.#load(statement);
        break;
      case "store":
        this.#store(statement);
        break;
      case "atomic":
        this.#atomic(statement);
        break;
      case "check":
        this.#check(statement);
        break;
      case "if": {
        const [otherwise, end] = [this.#label(), this.#label()];
        this.#emit(`@!${this.#of(statement.args[0])} bra ${otherwise}`);
        this.#body(statement.whenTrue);
        if (statement.whenFalse.length > 0) this.#emit(`bra ${end}`);
        this.#lines.push(`${otherwise}:`);
        this.#body(statement.whenFalse);
        this.#lines.push(`${end}:`);
        break;
      }
      case "block":
      case "loop": {
        const [start, end] = [this.#label(), this.#label()];
        this.#ends.set(statement, end);
        this.#lines.push(`${start}:`);
        this.#body(statement.body);
        if (statement.op === "loop") this.#emit(`bra ${start}`);
        this.#lines.push(`${end}:`);
        break;
      }
      case "exit":
        this.#emit(`bra ${this.#ends.get(statement.target)}`);
        break;
      case "barrier":
        this.#emit("bar.sync 0");
        break;
      case "spread":
        throw new Error("Spreads become loops when a kernel is scheduled.");
      case "declareArray":
        break;
      default: {
        const operands = statement.args.map((value) => this.#of(value));
        this.#emit(...pureLines(statement, this.#of(statement), operands, (file) => this.#fresh(file)));
      }
    }
  }

  /** The operand for the element `back` places before `index`. */
  #address(memory: Memory, index: Value, back = 0): string {
    const size = itemSize(memory.dtype);
    const [base, offset] = splitOffset(index, 2 ** 20);
    const isShared = memory.space === "shared";
    const address = this.#fresh(isShared ? "r" : "rd");
    const [element, start] = [this.#of(base), this.#registers.get(memory)];
    // Written as mad.wide, this would be assembled into two instructions instead of one.
    if (isShared) this.#emit(`mad.lo.s32 ${address}, ${element}, ${size}, ${start}`);
    else this.#emit(`mul.wide.s32 ${address}, ${element}, ${size}`, `add.s64 ${address}, ${start}, ${address}`);
    return `[${address}+${(offset - back) * size}]`;
  }

  #load(load: Load): void {
    const { memory, wide, type, args } = load;
    const opcode = `ld.${memory.space}${memory.space === "global" && !memory.written ? ".nc" : ""}`;
    if (wide) {
      if (!this.#quads.has(wide.quad)) {
        const quad = [0, 1, 2, 3].map(() => this.#fresh(registerFile(type)));
        this.#quads.set(wide.quad, quad);
        this.#emit(
          `${opcode}.v4.${suffix(type)} {${quad.join(", ")}}, ${this.#address(memory, args[0], wide.position)}`,
        );
      }
      this.#registers.set(load, (this.#quads.get(wide.quad) as string[])[wide.position]);
      return;
    }
    const target = type === "bool" ? this.#fresh("r") : this.#of(load);
    this.#emit(`${opcode}.${suffix(memory.dtype)} ${target}, ${this.#address(memory, args[0])}`);
    if (type === "bool") this.#emit(`setp.ne.u32 ${this.#of(load)}, ${target}, 0`);
  }

  #store({ memory, wide, args: [index, value] }: Store): void {
    let operand = this.#of(value);
    if (value.type === "bool" || value.op === "constant") {
      const register = this.#fresh(value.type === "bool" ? "r" : registerFile(value.type));
      this.#emit(
        value.type === "bool"
          ? `selp.u32 ${register}, 1, 0, ${operand}`
          : `mov.${bitsSuffix(value.type)} ${register}, ${operand}`,
      );
      operand = register;
    }
    if (!wide) {
      this.#emit(`st.${memory.space}.${suffix(memory.dtype)} ${this.#address(memory, index)}, ${operand}`);
      return;
    }
    const quad = [...(this.#quads.get(wide.quad) ?? []), operand];
    this.#quads.set(wide.quad, quad);
    if (quad.length === 4)
      this.#emit(
        `st.${memory.space}.v4.${suffix(memory.dtype)} ${this.#address(memory, index, 3)}, {${quad.join(", ")}}`,
      );
  }

  #atomic(atomic: Atomic): void {
    const { memory, operation, type, args } = atomic;
    const opcodes = {
      add: `add.${suffix(type).replace("s", "u")}`,
      min: `min.${suffix(type)}`,
      max: `max.${suffix(type)}`,
      and: `and.${bitsSuffix(type)}`,
      or: `or.${bitsSuffix(type)}`,
      exchange: `exch.${bitsSuffix(type)}`,
      compareExchange: `cas.${bitsSuffix(type)}`,
    };
    const operands = [
      this.#of(atomic),
      this.#address(memory, args[0]),
      ...args.slice(1).map((value) => this.#of(value)),
    ];
    this.#emit(`atom.${memory.space}.${opcodes[operation]} ${operands.join(", ")}`);
  }

  #check({ site, args }: Check): void {
    const [index, length] = args.map((value) => this.#of(value));
    const [outside, failed, fault] = [this.#fresh("p"), this.#label(), this.#fault];
    this.#emit(`setp.ge.u32 ${outside}, ${index}, ${length}`, `@${outside} bra ${failed}`);
    const steps = [
      `mov.b32 ${fault.site}, ${site + 1}`,
      `mov.b32 ${fault.index}, ${index}`,
      `mov.b32 ${fault.length}, ${length}`,
      "bra FAULT",
    ];
    this.#failures.push(`${failed}:`, ...steps.map((step) => `  ${step};`));
  }

  /** Where a failed check leads: the first thread to get here fills in the record, and all of them end. */
  #reportFault(memory: Memory, at: Value): void {
    const [record, earlier, isLate, fault] = [this.#fresh("rd"), this.#fresh("r"), this.#fresh("p"), this.#fault];
    for (const line of [...this.#failures, "FAULT:"]) this.#lines.push(line);
    this.#emit(
      `mad.wide.s32 ${record}, ${this.#of(at)}, 4, ${this.#registers.get(memory)}`,
      `atom.global.cas.b32 ${earlier}, [${record}], 0, ${fault.site}`,
      `setp.ne.u32 ${isLate}, ${earlier}, 0`,
      `@${isLate} ret`,
      `st.global.u32 [${record}+4], ${fault.index}`,
      `st.global.u32 [${record}+8], ${fault.length}`,
      "ret",
    );
  }

  /** The operand that stands for a value or variable. */
  #of(holder: Value | Variable): string {
    const file = registerFile(holder.type);
    if (!("op" in holder)) return this.#named(holder, file);
    if ("axis" in holder) return this.#builtin(holder.op, holder.axis);
    if (holder.op === "parameter") return this.#named(`parameter ${holder.slot}`, file);
    if (holder.op !== "constant") return this.#named(holder, file);
    if (holder.type !== "bool") return immediate(holder);
    const predicate = this.#fresh("p");
    this.#emit(`setp.ne.u32 ${predicate}, ${holder.value}, 0`);
    return predicate;
  }

  #builtin(op: Builtin["op"], axis: number): string {
    return this.#named(`${op} ${axis}`, "r");
  }

  #named(key: Value | Variable | Memory | string, file: RegisterFile): string {
    if (!this.#registers.has(key)) this.#registers.set(key, this.#fresh(file));
    return this.#registers.get(key) as string;
  }

  #fresh(file: RegisterFile): string {
    return `%${file}${++this.#counts[file]}`;
  }

  #label(): string {
    return `L${this.#labelCount++}`;
  }

  #emit(...instructions: string[]): void {
    for (const instruction of instructions) this.#lines.push(`  ${instruction};`);
  }
}
