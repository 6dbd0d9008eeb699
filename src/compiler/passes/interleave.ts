/**
 * A GPU thread that waits for one load before it issues the next leaves most of the memory's bandwidth unused. This
 * pass has short spreads take several iterations at a time, with the leading loads of all of them first.
 */
import type { Spread, Statement, Value } from "../ir.js";
import { allStatements, isInstruction } from "../walk.js";
import { Rewriter } from "./rewriter.js";

export const INTERLEAVED = 4;
/** Longer bodies are not bound by the memory's latency, and five copies of them would be slow to compile. */
const MOST_STATEMENTS = 80;

/** The loads that a body makes before it branches or writes, with the arithmetic and checks among them. */
function leadingLoads(body: readonly Statement[]): Statement[] {
  const leading: Statement[] = [];
  const later = new Set<Statement | Value>();
  for (const statement of body) {
    const waits = "variable" in statement || statement.args.some((value) => later.has(value));
    const mayPass = statement.op === "check" ? !waits : isInstruction(statement) || "variable" in statement;
    if (statement.op === "atomic" || !mayPass) break;
    if (waits) later.add(statement);
    else leading.push(statement);
  }
  return leading.slice(
    0,
    leading.findLastIndex((statement) => statement.op === "load" && statement.memory.space === "global") + 1,
  );
}

export function gainsFromInterleaving(body: readonly Statement[]): boolean {
  const statements = allStatements(body);
  return (
    statements.length <= MOST_STATEMENTS &&
    !statements.some(({ op }) => op === "spread") &&
    leadingLoads(body).length > 0
  );
}

/** Turns every spread into plain loops. */
export class Interleaver extends Rewriter {
  protected override statement(statement: Statement): void {
    if (statement.op === "spread") this.#unfold(statement);
    else super.statement(statement);
  }

  #unfold({ args, index, body }: Spread): void {
    const { ir } = this;
    const [begin, end, step] = args.map((value) => this.value(value));
    const first = gainsFromInterleaving(body) ? this.#runInterleaved(index, body, begin, end, step) : begin;
    ir.count(first, end, step, (place) => {
      this.values.set(index, place);
      this.body(body);
    });
  }

  /** Returns the index at which too few iterations are left. */
  #runInterleaved(index: Value, body: readonly Statement[], begin: Value, end: Value, step: Value): Value {
    const { ir } = this;
    const steps = (count: number): Value => ir.op("mul", step, ir.int(count));
    const leading = leadingLoads(body);
    const rest = body.filter((statement) => !leading.includes(statement));
    const next = ir.declare(begin);
    ir.count(begin, ir.op("sub", end, steps(INTERLEAVED - 1)), steps(INTERLEAVED), (first) => {
      const iterations = Array.from({ length: INTERLEAVED }, (_, turn) => {
        this.values.set(index, ir.op("add", first, steps(turn)));
        this.body(leading);
        return [index, ...(leading as Value[])].map((value): [Value, Value] => [value, this.value(value)]);
      });
      for (const computed of iterations) {
        for (const [value, copy] of computed) this.values.set(value, copy);
        this.body(rest);
      }
      ir.assign(next, ir.op("add", first, steps(INTERLEAVED)));
    });
    return ir.read(next);
  }
}
