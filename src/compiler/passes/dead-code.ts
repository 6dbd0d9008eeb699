import type { Statement, Value, Variable } from "../ir.js";
import { allStatements, isInstruction, mapBodies } from "../walk.js";

/** Removes whatever no store, atomic, check or branch depends on. */
export function removeDeadCode(body: Statement[]): Statement[] {
  const assignments = new Map<Variable, Statement[]>();
  const pending: (Statement | Value)[] = [];
  for (const statement of allStatements(body)) {
    if (statement.op === "declare" || statement.op === "assign") {
      const known = assignments.get(statement.variable);
      if (known) known.push(statement);
      else assignments.set(statement.variable, [statement]);
    } else if (!isInstruction(statement) || statement.op === "atomic") {
      pending.push(statement);
    }
  }

  const live = new Set<Statement | Value>();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (live.has(node)) continue;
    live.add(node);
    pending.push(...node.args);
    if (node.op === "read") {
      pending.push(...(assignments.get(node.variable) ?? []));
      assignments.delete(node.variable);
    }
  }

  const prune = (nested: Statement[]): Statement[] =>
    nested.filter((statement) => {
      mapBodies(statement, prune);
      const hollow = statement.op === "if" && statement.whenTrue.length + statement.whenFalse.length === 0;
      return live.has(statement) && !hollow;
    });
  return prune(body);
}
