import type { Block, Load, Statement, Value, Variable } from "../ir.js";
import { bodiesOf } from "../walk.js";

/** How a value differs between neighbouring threads: not at all, by exactly one each, or in any other way. */
export type Variance = "uniform" | "consecutive" | "varying";

export interface VarianceRules {
  /** The variance of a value that no statement of the analysed body computes. */
  ofInput(value: Value): Variance;
  /** Whether threads that load from one address are known to get one value. */
  agreesOn(load: Load): boolean;
  /** Variables from outside the body of which each thread has its own copy. */
  privateVariables?: Iterable<Variable>;
}

/** Finds which values, variables and branches of a body differ between the threads that run it. */
export class VarianceAnalysis {
  readonly #rules: VarianceRules;
  readonly #values = new Map<Value, Variance>();
  readonly #variables = new Map<Variable, Variance>();
  /** How many statements enclose each variable's declaration. */
  readonly #depths = new Map<Variable, number>();
  /** Blocks and loops that some threads leave before others. */
  readonly #leftUnevenly = new Set<Block>();
  readonly #enclosing: Statement[] = [];
  #changed = false;

  constructor(body: readonly Statement[], rules: VarianceRules) {
    this.#rules = rules;
    for (const variable of rules.privateVariables ?? []) this.#variables.set(variable, "varying");
    do {
      this.#changed = false;
      this.#visit(body);
    } while (this.#changed);
  }

  of(value: Value): Variance {
    return this.#values.get(value) ?? this.#rules.ofInput(value);
  }

  ofVariable(variable: Variable): Variance {
    return this.#variables.get(variable) ?? "uniform";
  }

  /** Whether threads that enter this statement together may take different paths through it. */
  diverges(statement: Statement): boolean {
    if (statement.op === "if" || statement.op === "spread") return !this.#allUniform(statement.args);
    return this.#leftUnevenly.has(statement as Block);
  }

  #allUniform(values: readonly Value[]): boolean {
    return values.every((value) => this.of(value) === "uniform");
  }

  #divergedSince(depth: number): boolean {
    return this.#enclosing.some((statement, level) => level >= depth && this.diverges(statement));
  }

  #visit(body: readonly Statement[]): void {
    for (const statement of body) {
      if ("type" in statement) this.#values.set(statement, this.#evaluate(statement));
      else if (statement.op === "declare" || statement.op === "assign") {
        if (statement.op === "declare") this.#depths.set(statement.variable, this.#enclosing.length);
        const partial = this.#divergedSince(this.#depths.get(statement.variable) ?? 0);
        this.#widen(statement.variable, partial ? "varying" : this.of(statement.args[0]));
      } else if (statement.op === "exit") {
        const { target } = statement;
        if (!this.#leftUnevenly.has(target) && this.#divergedSince(this.#enclosing.indexOf(target) + 1)) {
          this.#leftUnevenly.add(target);
          this.#changed = true;
        }
      } else if (statement.op === "if" || "body" in statement) {
        if (statement.op === "spread" && this.diverges(statement)) this.#values.set(statement.index, "varying");
        this.#enclosing.push(statement);
        for (const nested of bodiesOf(statement)) this.#visit(nested);
        this.#enclosing.pop();
      }
    }
  }

  #widen(variable: Variable, assigned: Variance): void {
    const before = this.#variables.get(variable);
    const after = before === undefined || before === assigned ? assigned : "varying";
    this.#changed ||= after !== before;
    this.#variables.set(variable, after);
  }

  #evaluate(value: Value): Variance {
    if (value.op === "read") return this.ofVariable(value.variable);
    if (value.op === "atomic" || (value.op === "load" && !this.#rules.agreesOn(value))) return "varying";
    if (this.#allUniform(value.args)) return "uniform";
    if (value.op !== "add" && value.op !== "sub") return "varying";
    const left = this.of(value.args[0]);
    const right = this.of(value.args[1]);
    if (left === "consecutive" && right === "uniform") return "consecutive";
    return left === "uniform" && right === "consecutive" && value.op === "add" ? "consecutive" : "varying";
  }
}
