import { Computed, type Nest } from "./computed.js";
import type {
  Block,
  Builtin,
  Check,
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

type ConstantKey = number | bigint | "-0";

/** A map does not tell the two zeros apart. */
function constantKey(number: number | bigint): ConstantKey {
  return number === 0 && 1 / number < 0 ? "-0" : number;
}

/** Writes IR. On the way it folds constants, shares repeated expressions and forwards variables' values. */
export class Builder {
  /** Where it is writing. */
  nest: Nest = { isOpen: true };
  /** How many loops lie around the present statement. Unrolled ones do not count. */
  loopDepth = 0;
  #body: Statement[] = [];
  readonly #computed = new Computed();
  /** By the number that was asked for, and by the value that it became. */
  readonly #constants: Partial<Record<ScalarType, Map<ConstantKey, Constant>>> = {};
  readonly #builtins = new Map<string, Builtin>();
  readonly #left = new Set<Block>();
  /** Within a straight run of statements: what each variable holds, and which of those are not yet assigned. */
  readonly #held = new Map<Variable, Value>();
  readonly #unwritten = new Set<Variable>();

  static input(): Input {
    return { op: "input", type: "int32", args: [] };
  }

  constant(type: ScalarType, number: number | bigint): Constant {
    this.#constants[type] ??= new Map();
    const constants = this.#constants[type];
    const key = constantKey(number);
    const known = constants.get(key);
    if (known) return known;
    const value = normalise(type, number);
    const constant = constants.get(constantKey(value)) ?? { op: "constant", type, args: [], value };
    constants.set(key, constant).set(constantKey(value), constant);
    return constant;
  }

  int(number: number): Constant {
    return this.constant("int32", number);
  }

  builtin(op: Builtin["op"], axis = 0): Builtin {
    const key = `${op} ${axis}`;
    if (!this.#builtins.has(key)) this.#builtins.set(key, { op, type: "int32", args: [], axis });
    return this.#builtins.get(key) as Builtin;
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
    const fresh: Pure = { op, type, args };
    const shared = this.#computed.share(fresh, this.nest);
    if (shared === fresh) this.#body.push(fresh);
    return shared;
  }

  /** Gives false, and writes nothing, if the same check was made before on every way to this point. */
  check(index: Value, length: Value, site: number): boolean {
    const fresh: Check = { op: "check", site, args: [index, length] };
    const isNew = this.#computed.share(fresh, this.nest) === fresh;
    if (isNew) this.#body.push(fresh);
    return isNew;
  }

  declare(initial: Value, variable: Variable = { type: initial.type }): Variable {
    this.append({ op: "declare", variable, args: [initial] });
    this.#held.set(variable, initial);
    return variable;
  }

  read(variable: Variable): Value {
    const held = this.#held.get(variable);
    if (held) return held;
    const value = this.append<Instruction>({ op: "read", type: variable.type, variable, args: [] });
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
    const outerNest = this.nest;
    this.nest = { isOpen: true };
    write();
    this.#endRun();
    this.nest.isOpen = false;
    this.nest = outerNest;
    this.#body = outer;
    return inner;
  }

  if(condition: Value, whenTrue: () => void, whenFalse: () => void = () => {}): void {
    this.append({ op: "if", args: [condition], whenTrue: this.capture(whenTrue), whenFalse: this.capture(whenFalse) });
  }

  block(op: Block["op"], write: (block: Block) => void): void {
    const block: Block = { op, args: [], body: [] };
    const loops = op === "loop" ? 1 : 0;
    this.loopDepth += loops;
    block.body = this.capture(() => write(block));
    this.loopDepth -= loops;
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
    this.loopDepth++;
    this.append({ op: "spread", args: [begin, end, step], index, body: this.capture(() => write(index)) });
    this.loopDepth--;
  }

  #endRun(): void {
    if (this.#held.size === 0) return;
    for (const variable of this.#unwritten) {
      this.#body.push({ op: "assign", variable, args: [this.#held.get(variable) as Value] });
    }
    this.#unwritten.clear();
    this.#held.clear();
  }
}
