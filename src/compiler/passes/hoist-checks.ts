import type { Statement, Value, Variable } from "../ir.js";
import { isInstruction, mapBodies } from "../walk.js";

/**
 * Moves bounds checks ahead of the loads before them. Each check is a branch, across which a GPU's assembler moves no
 * load, so a thread would otherwise wait for its loads one by one.
 */
export function hoistChecks(body: readonly Statement[]): Statement[] {
  const ordered: Statement[] = [];
  const held = new Set<Statement | Value>();
  const assigned = new Set<Variable>();
  const release = (): void => {
    for (const statement of held) ordered.push(statement as Statement);
    held.clear();
    assigned.clear();
  };
  for (const statement of body) {
    mapBodies(statement, hoistChecks);
    const waits =
      statement.args.some((value) => held.has(value)) || (statement.op === "read" && assigned.has(statement.variable));
    const isPure = isInstruction(statement) && statement.op !== "atomic";
    if (statement.op === "declare" || statement.op === "assign") {
      assigned.add(statement.variable);
      held.add(statement);
    } else if (statement.op === "load" || (isPure && waits)) {
      held.add(statement);
    } else {
      if (!isPure && (statement.op !== "check" || waits)) release();
      ordered.push(statement);
    }
  }
  release();
  return ordered;
}
