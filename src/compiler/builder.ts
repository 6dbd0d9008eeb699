import type {
  Block,
  Builtin,
  Constant,
  Input,
  Instruction,
  Pure,
  PureOp,
  ScalarType,
  Statement,
  Value,
  Variable,
} from "./ir.js";
import { normalise } from "./scalar-types.js";
import { simplify } from "./simplify.js";

const COMPARISONS = new Set<PureOp>(["eq", "ne", "lt", "le"]);
const CONTROL = new Set<Statement["op"]>(["if", "block", "loop", "spread", "exit", "barrier"]);

/** Writes IR. On the way it folds constants, shares repeated expressions and forwards variables' values. */
export class Builder {
  #body: Statement[] = [];
  /** Expressions already computed, one table per open body. */
  readonly #computed: Map<string, Value>[] = [new Map()];
  readonly #leaves = new Map<string, Value>();
  readonly #left = new Set<Block>();
  readonly #ids = new Map<Value, number>();
  /** Within a straight run of statements: what each variable holds, and which of those are not yet assigned. */
  readonly #held = new Map<Variable, Value>();
  readonly #unwritten = new Set<Variable>();

  static input(): Input {
    return { op: "input", type: "int32", args: [] };
  }

  constant(type: ScalarType, number: number | bigint): Constant {
    const value = normalise(type, number);
    return this.#leaf(`${type} ${Object.is(value, -0) ? "-0" : value}`, { op: "constant", type, args: [], value });
  }

  int(number: number): Constant {
    return this.constant("int32", number);
  }

  builtin(op: Builtin["op"], axis = 0): Builtin {
    return this.#leaf(`${op} ${axis}`, { op, type: "int32", args: [], axis });
  }

  op(op: PureOp, ...args: Value[]): Value {
    return this.pure(op, COMPARISONS.has(op) ? "bool" : args[args.length - 1].type, args);
  }

  convert(value: Value, type: ScalarType): Value {
    if (value.type === type) return value;
    if (type === "bool") return this.op("ne", value, this.constant(value.type, 0));
    if (value.type === "bool") return this.op("select", value, this.constant(type, 1), this.constant(type, 0));
    return this.pure("convert", type, [value]);
  }

  pure(op: PureOp, type: ScalarType, args: readonly Value[]): Value {
    const simpler = simplify(this, op, type, args);
    if (simpler) return simpler;
    const key = `${op} ${type} ${args.map((value) => this.#id(value))}`;
    for (const table of this.#computed) {
      const earlier = table.get(key);
      if (earlier) return earlier;
    }
    const instruction = this.append<Pure>({ op, type, args });
    this.#computed[this.#computed.length - 1].set(key, instruction);
    return instruction;
  }

  /** False if the same check was made before, on every way to this point. */
  isNewCheck(index: Value, length: Value): boolean {
    const key = `check ${this.#id(index)} ${this.#id(length)}`;
    if (this.#computed.some((table) => table.has(key))) return false;
    this.#computed[this.#computed.length - 1].set(key, index);
    return true;
  }

  declare(initial: Value, variable: Variable = { type: initial.type }): Variable {
    this.append({ op: "declare", variable, args: [initial] });
    this.#held.set(variable, initial);
    return variable;
  }

  read(variable: Variable): Value {
    const value =
      this.#held.get(variable) ?? this.append<Instruction>({ op: "read", type: variable.type, variable, args: [] });
    this.#held.set(variable, value);
    return value;
  }

  assign(variable: Variable, value: Value): void {
    if (this.#held.get(variable) === value) return;
    this.#held.set(variable, value);
    this.#unwritten.add(variable);
  }

  append<S extends Statement>(statement: S): S {
    if (CONTROL.has(statement.op)) this.#endRun();
    this.#body.push(statement);
    return statement;
  }

  /** Appends statements that were captured earlier. */
  splice(statements: readonly Statement[]): void {
    this.#endRun();
    for (const statement of statements) this.#body.push(statement);
  }

  /** The statements that `write` makes, as a body of their own. */
  capture(write: () => void): Statement[] {
    this.#endRun();
    const outer = this.#body;
    const inner: Statement[] = [];
    this.#body = inner;
    this.#computed.push(new Map());
    write();
    this.#endRun();
    this.#computed.pop();
    this.#body = outer;
    return inner;
  }

  if(condition: Value, whenTrue: () => void, whenFalse: () => void = () => {}): void {
    this.append({ op: "if", args: [condition], whenTrue: this.capture(whenTrue), whenFalse: this.capture(whenFalse) });
  }

  block(op: Block["op"], write: (block: Block) => void): void {
    const block: Block = { op, args: [], body: [] };
    block.body = this.capture(() => write(block));
    this.append(block);
  }

  /** Whether any exit so far leads out of this block. */
  isLeft(block: Block): boolean {
    return this.#left.has(block);
  }

  exit(target: Block): void {
    this.#left.add(target);
    this.append({ op: "exit", args: [], target });
  }

  /** Counts from `begin` to below `end`, in order. */
  count(begin: Value, end: Value, step: Value, write: (index: Value) => void): void {
    const counter = this.declare(begin);
    this.block("loop", (loop) => {
      const index = this.read(counter);
      // The difference stays right even when the last step takes the counter past the largest int32.
      this.if(this.op("le", this.op("sub", end, index), this.int(0)), () => this.exit(loop));
      write(index);
      this.assign(counter, this.op("add", index, step));
    });
  }

  spread(begin: Value, end: Value, step: Value, write: (index: Value) => void): void {
    const index = Builder.input();
    this.append({ op: "spread", args: [begin, end, step], index, body: this.capture(() => write(index)) });
  }

  #endRun(): void {
    for (const variable of this.#unwritten) {
      this.#body.push({ op: "assign", variable, args: [this.#held.get(variable) as Value] });
    }
    this.#unwritten.clear();
    this.#held.clear();
  }

  #leaf<V extends Value>(key: string, fresh: V): V {
    if (!this.#leaves.has(key)) this.#leaves.set(key, fresh);
    return this.#leaves.get(key) as V;
  }

  #id(value: Value): number {
    if (!this.#ids.has(value)) this.#ids.set(value, this.#ids.size);
    return this.#ids.get(value) as number;
  }
}
