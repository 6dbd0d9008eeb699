import type { Pure, Spread, Value, Variable } from "../../../compiler/ir.js";
import { findReductions } from "../../../compiler/passes/reductions.js";
import { VarianceAnalysis } from "../../../compiler/passes/variance.js";
import { allStatements } from "../../../compiler/walk.js";

export interface LanePlan {
  readonly spread: Spread;
  readonly variance: VarianceAnalysis;
  readonly reductions: ReadonlyMap<Variable, Pure>;
  /** Values that come from what the lanes loaded. As indices they are rarely consecutive. */
  readonly fromData: ReadonlySet<Value>;
}

/** How to run a spread's iterations as SIMD lanes, or undefined if they cannot be or would be no faster. */
export function planLanes(spread: Spread): LanePlan | undefined {
  const step = spread.args[2];
  if (step.op !== "constant" || step.value !== 1n) return undefined;
  const statements = allStatements(spread.body);
  if (statements.some(({ op }) => op === "spread" || op === "declareArray")) return undefined;
  const reductions = findReductions(spread);
  if (!reductions) return undefined;

  const variance = new VarianceAnalysis(spread.body, {
    ofInput: (value) => (value === spread.index ? "consecutive" : "uniform"),
    agreesOn: () => true,
    privateVariables: reductions.keys(),
  });
  const fromData = new Set<Value | Variable>();
  for (const statement of statements) {
    const inputs: readonly (Value | Variable)[] = statement.op === "read" ? [statement.variable] : statement.args;
    const loaded = (statement.op === "load" || statement.op === "atomic") && variance.of(statement) === "varying";
    if (!loaded && !inputs.some((input) => fromData.has(input))) continue;
    if ("type" in statement) fromData.add(statement);
    else if ("variable" in statement) fromData.add(statement.variable);
  }

  // WebAssembly has no gather or scatter, so such accesses cost more in lanes than without.
  const indices = statements.filter((statement) => "memory" in statement).map(({ args }) => args[0]);
  const consecutive = indices.filter((index) => variance.of(index) === "consecutive").length;
  const scattered = indices.filter((index) => fromData.has(index)).length;
  if (consecutive === 0 || scattered > 3 * consecutive) return undefined;
  return { spread, variance, reductions, fromData: fromData as Set<Value> };
}
