/**
 * Lets one processor thread run a whole group: the kernel is cut at its barriers, each piece loops over the group's
 * threads, and whatever crosses a cut lives in an array with a slot per thread (Jääskeläinen et al., IJPP 43(5), 2015).
 */
import type { Block, Memory, ScalarType, Statement, Value, Variable } from "../ir.js";
import { allStatements, bodiesOf, exitTargets, hasOp, isInstruction, surroundingsOf } from "../walk.js";
import { Rewriter } from "./rewriter.js";

export function serialiseGroups(body: readonly Statement[], groupSize: number): Statement[] {
  return new GroupSerialiser(body, groupSize).run();
}

/** All threads take the same path through a statement that holds a barrier, or that may leave such a statement. */
function isForWholeGroup(statement: Statement): boolean {
  if (statement.op !== "exit" && bodiesOf(statement).length === 0) return statement.op === "barrier";
  if (hasOp([statement], "barrier")) return true;
  const inside = new Set(allStatements([statement]));
  return [...exitTargets([statement])].some((target) => !inside.has(target) && isForWholeGroup(target));
}

/** A body as the statements that the group runs once, and between them the pieces that each thread runs. */
function cut(body: readonly Statement[]): (Statement | Statement[])[] {
  const parts: (Statement | Statement[])[] = [];
  for (const statement of body) {
    const last = parts.at(-1);
    if (isForWholeGroup(statement)) parts.push(statement);
    else if (Array.isArray(last)) last.push(statement);
    else parts.push([statement]);
  }
  return parts;
}

class GroupSerialiser extends Rewriter {
  readonly #kernel: readonly Statement[];
  readonly #groupSize: number;
  readonly #slots = new Map<Value | Variable, Memory>();
  readonly #localArrays = new Map<Memory, Memory>();
  #thread: Value = this.ir.int(0);

  constructor(kernel: readonly Statement[], groupSize: number) {
    super();
    this.#kernel = kernel;
    this.#groupSize = groupSize;
  }

  run(): Statement[] {
    this.#reserveSlots(this.#kernel);
    return this.ir.capture(() => this.#groupBody(this.#kernel));
  }

  #reserveSlots(body: readonly Statement[]): void {
    const reserve = (crossing: Value | Variable): void => {
      this.#slots.set(crossing, { space: "shared", dtype: crossing.type, length: this.#groupSize, written: true });
    };
    for (const part of cut(body)) {
      if (Array.isArray(part)) {
        const { values, variables } = surroundingsOf(part);
        for (const crossing of [...[...values].filter(isInstruction), ...variables]) reserve(crossing);
      } else {
        for (const condition of part.args.filter(isInstruction)) reserve(condition);
        for (const nested of bodiesOf(part)) this.#reserveSlots(nested);
      }
    }
  }

  #groupBody(body: readonly Statement[]): void {
    const { ir } = this;
    for (const part of cut(body)) {
      if (Array.isArray(part)) {
        ir.spread(ir.int(0), ir.int(this.#groupSize), ir.int(1), (thread) => {
          this.#enter(thread, surroundingsOf(part).values);
          this.body(part);
        });
      } else if (part.op === "if") {
        this.#enter(ir.int(0), part.args);
        ir.if(
          this.value(part.args[0]),
          () => this.#groupBody(part.whenTrue),
          () => this.#groupBody(part.whenFalse),
        );
      } else if (part.op === "block" || part.op === "loop") {
        ir.block(part.op, (copy) => {
          this.blocks.set(part, copy);
          this.#groupBody(part.body);
        });
      } else if (part.op === "exit") {
        ir.exit(this.blocks.get(part.target) as Block);
      }
    }
  }

  /** Switches to one thread's view, fetching the values that earlier pieces left for it. */
  #enter(thread: Value, needed: Iterable<Value>): void {
    this.#thread = thread;
    for (const value of needed) if (this.#slots.has(value)) this.values.set(value, this.#fetch(value));
  }

  #fetch(crossing: Value | Variable): Value {
    const type: ScalarType = crossing.type;
    return this.ir.append({ op: "load", type, memory: this.#slots.get(crossing) as Memory, args: [this.#thread] });
  }

  #keep(crossing: Value | Variable, value: Value): void {
    this.ir.append({ op: "store", memory: this.#slots.get(crossing) as Memory, args: [this.#thread, value] });
  }

  protected override value(value: Value): Value {
    return value.op === "thread" ? this.#thread : super.value(value);
  }

  protected override statement(statement: Statement): void {
    if ("variable" in statement && this.#slots.has(statement.variable)) {
      if (statement.op === "read") this.values.set(statement, this.#fetch(statement.variable));
      else this.#keep(statement.variable, this.value(statement.args[0]));
    } else if ("memory" in statement && statement.memory.space === "local") {
      this.#accessLocalArray(statement);
    } else {
      super.statement(statement);
    }
    if (isInstruction(statement) && this.#slots.has(statement)) this.#keep(statement, this.value(statement));
  }

  /** Each thread's local array becomes its slice of one array for the group. */
  #accessLocalArray(access: Statement & { memory: Memory }): void {
    const { ir } = this;
    const { length } = access.memory;
    if (access.op === "declareArray") {
      this.#localArrays.set(access.memory, { ...access.memory, space: "shared", length: length * this.#groupSize });
      return;
    }
    const [index, ...operands] = access.args.map((value) => this.value(value));
    const args = [ir.op("add", ir.op("mul", this.#thread, ir.int(length)), index), ...operands];
    const copy = ir.append({ ...access, memory: this.#localArrays.get(access.memory) as Memory, args });
    if (isInstruction(access)) this.values.set(access, copy as Value);
  }
}
