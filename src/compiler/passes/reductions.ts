import type { Pure, Spread, Statement, Variable } from "../ir.js";
import { allStatements, surroundingsOf } from "../walk.js";

const ASSOCIATIVE = new Set<Statement["op"]>(["add", "min", "max", "and", "or"]);

/**
 * The outer variables that a spread assigns, each with the operation that folds values into it. Undefined if one is
 * used in any other way, since the iterations then depend on each other.
 */
export function findReductions(spread: Spread): Map<Variable, Pure> | undefined {
  const statements = allStatements(spread.body);
  const usedOnce = (value: Statement): boolean =>
    statements.flatMap(({ args }) => args.filter((argument) => argument === value)).length === 1;

  const reductions = new Map<Variable, Pure>();
  for (const variable of surroundingsOf(spread.body).assigned) {
    const [read, assign, ...others] = statements.filter((use) => "variable" in use && use.variable === variable);
    if (read.op !== "read" || assign?.op !== "assign" || others.length > 0) return undefined;
    const fold = assign.args[0] as Pure;
    // min and max treat NaN differently on their two sides.
    const folds = fold.args[0] === read || (fold.args[1] === read && fold.op !== "min" && fold.op !== "max");
    if (!ASSOCIATIVE.has(fold.op) || !folds || !usedOnce(read) || !usedOnce(fold)) return undefined;
    reductions.set(variable, fold);
  }
  return reductions;
}
