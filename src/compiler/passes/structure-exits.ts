import type { Block, Statement } from "../ir.js";
import { exitTargets, mapBodies } from "../walk.js";

/**
 * Rewrites early exits (`return`, `continue`) as if/else wherever that needs no flag, and dissolves the blocks that
 * nothing leaves any more. Plain branches can become selects and SIMD code; exits cannot.
 */
export function structureExits(body: Statement[]): Statement[] {
  return body.flatMap((statement) => {
    mapBodies(statement, structureExits);
    if (statement.op !== "block") return [statement];
    statement.body = fallOutOf(statement, statement.body);
    return exitTargets(statement.body).has(statement) ? [statement] : statement.body;
  });
}

/** Given a body after which `block` ends, replaces its exits from `block` by reaching the end. */
function fallOutOf(block: Block, body: Statement[]): Statement[] {
  for (const [position, statement] of body.entries()) {
    if (statement.op === "exit" && statement.target === block) return body.slice(0, position);
    if (statement.op !== "if") continue;
    const rest = body.slice(position + 1);
    if (alwaysExits(statement.whenTrue, block)) statement.whenFalse = [...statement.whenFalse, ...rest];
    else if (alwaysExits(statement.whenFalse, block)) statement.whenTrue = [...statement.whenTrue, ...rest];
    else if (rest.length > 0) continue;
    mapBodies(statement, (branch) => fallOutOf(block, branch));
    return body.slice(0, position + 1);
  }
  return body;
}

function alwaysExits(body: readonly Statement[], block: Block): boolean {
  const last = body.at(-1);
  if (last?.op === "if") return alwaysExits(last.whenTrue, block) && alwaysExits(last.whenFalse, block);
  return last?.op === "exit" && last.target === block;
}
