import type { Load, Statement, Value, Variable } from "../ir.js";
import { allStatements, memoriesOf, splitOffset } from "../walk.js";

/** The loads whose values end up in an index that is written to. */
function loadsBehindIndices(statements: readonly Statement[]): Load[] {
  const sources = new Set<Value | Variable>();
  for (const statement of statements)
    if (statement.op === "store" || statement.op === "atomic") sources.add(statement.args[0]);
  for (const source of sources) {
    if (!("op" in source)) {
      for (const use of statements)
        if ("variable" in use && use.variable === source && use.op !== "read") sources.add(use.args[0]);
    } else if (source.op === "read") sources.add(source.variable);
    else if (source.op !== "load" && source.op !== "atomic") for (const operand of source.args) sources.add(operand);
  }
  return statements.filter((statement): statement is Load => statement.op === "load" && sources.has(statement));
}

function mayBeOneElement(a: Value, b: Value): boolean {
  // In a view, a constant index is added to the view's offset.
  const [[baseA, offsetA], [baseB, offsetB]] = [a, b].map((index) => splitOffset(index, Infinity));
  if (baseA === baseB) return offsetA === offsetB;
  return a.op !== "constant" || b.op !== "constant";
}

/**
 * Finds where a kernel adds to a counter atomically, and picks the place for its output by reading the counter. Other
 * threads add in between, so some get the same place. Only a barrier makes a shared counter safe to read.
 */
export function findCounterRaces(body: readonly Statement[]): Load[] {
  const statements = allStatements(body);
  const adds = statements.filter((statement) => statement.op === "atomic" && statement.operation === "add");
  const counters = memoriesOf(adds);
  if (!statements.some((statement) => statement.op === "load" && counters.has(statement.memory))) return [];
  return loadsBehindIndices(statements).filter((load) =>
    adds.some((add) => {
      if (add.op !== "atomic" || add.memory !== load.memory || !mayBeOneElement(add.args[0], load.args[0]))
        return false;
      const [first, last] = [statements.indexOf(add), statements.indexOf(load)].sort((a, b) => a - b);
      return load.memory.space === "global" || !statements.slice(first, last).some(({ op }) => op === "barrier");
    }),
  );
}
