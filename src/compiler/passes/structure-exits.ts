import type { Block, Statement } from "../ir.js";
import { allStatements, contains, hasOp, mapBodies } from "../walk.js";

/**
 * Rewrites early exits (`return`, `continue`) as if/else wherever that needs no flag, and shrinks each block to
 * the code that may still leave it. Plain branches can become selects and SIMD code; exits cannot.
 */
export function structureExits(kernel: Statement[]): Statement[] {
  // Most blocks stand for an iteration or a call that nothing leaves early, and those need no search.
  const left = new Set<Block>();
  const structure = (body: Statement[]): Statement[] => {
    const structured: Statement[] = [];
    for (const statement of body) {
      if (statement.op === "exit") left.add(statement.target);
      mapBodies(statement, structure);
      if (statement.op !== "block") structured.push(statement);
      else {
        const inside = left.has(statement) ? confine(statement, fallOutOf(statement, statement.body)) : statement.body;
        for (const nested of inside) structured.push(nested);
      }
    }
    return structured;
  };
  return structure(kernel);
}

/**
 * Takes the place of `block`, as blocks that start as late as they can. What follows the last barrier gets its own,
 * so that threads may leave it one by one.
 */
function confine(block: Block, whole: Statement[]): Statement[] {
  const mayLeave = (statement: Statement): boolean =>
    contains(statement, (nested) => nested.op === "exit" && nested.target === block);
  if (!whole.some(mayLeave)) return whole;
  const tail = whole.findLastIndex((statement) => hasOp([statement], "barrier")) + 1;
  const body = tail > 0 ? [...whole.slice(0, tail), ...confine(block, whole.slice(tail))] : whole;
  const last = body.at(-1);
  if (last?.op === "if") mapBodies(last, (branch) => confine(block, branch));

  const first = body.findIndex(mayLeave);
  if (first < 0) return body;
  const narrower: Block = { op: "block", args: [], body: body.slice(first) };
  for (const statement of allStatements(narrower.body)) {
    if (statement.op === "exit" && statement.target === block) statement.target = narrower;
  }
  return [...body.slice(0, first), narrower];
}

/** Given a body after which `block` ends, replaces its exits from `block` by reaching the end. */
function fallOutOf(block: Block, body: Statement[]): Statement[] {
  for (let position = 0; position < body.length; position++) {
    const statement = body[position];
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
