import type { Block, Instruction, Memory, Statement, Value, Variable } from "./ir.js";

export function bodiesOf(statement: Statement): Statement[][] {
  if (statement.op === "if") return [statement.whenTrue, statement.whenFalse];
  return "body" in statement ? [statement.body] : [];
}

/** Replaces each body of a statement, in place. */
export function mapBodies(statement: Statement, change: (body: Statement[]) => Statement[]): void {
  if (statement.op === "if") {
    statement.whenTrue = change(statement.whenTrue);
    statement.whenFalse = change(statement.whenFalse);
  } else if ("body" in statement) {
    statement.body = change(statement.body);
  }
}

/** Every statement of a body, nested ones included, in source order. */
export function allStatements(body: readonly Statement[], found: Statement[] = []): Statement[] {
  for (const statement of body) {
    found.push(statement);
    if (statement.op === "if") allStatements(statement.whenFalse, allStatements(statement.whenTrue, found));
    else if ("body" in statement) allStatements(statement.body, found);
  }
  return found;
}

/** Whether the test holds for a statement or for any inside it. */
export function contains(statement: Statement, test: (nested: Statement) => boolean): boolean {
  if (test(statement)) return true;
  if (statement.op === "if") return anyContains(statement.whenTrue, test) || anyContains(statement.whenFalse, test);
  return "body" in statement && anyContains(statement.body, test);
}

function anyContains(body: readonly Statement[], test: (nested: Statement) => boolean): boolean {
  return body.some((statement) => contains(statement, test));
}

export function hasOp(body: readonly Statement[], wanted: Statement["op"]): boolean {
  return anyContains(body, ({ op }) => op === wanted);
}

export function isInstruction(node: Statement | Value): node is Instruction {
  return "type" in node && (node.args.length > 0 || node.op === "read");
}

export function exitTargets(body: readonly Statement[]): Set<Block> {
  const targets = new Set<Block>();
  for (const statement of allStatements(body)) if (statement.op === "exit") targets.add(statement.target);
  return targets;
}

export function memoriesOf(body: readonly Statement[]): Set<Memory> {
  const memories = new Set<Memory>();
  for (const statement of allStatements(body)) if ("memory" in statement) memories.add(statement.memory);
  return memories;
}

/** What a body takes from, and changes in, the code around it. */
export interface Surroundings {
  values: Set<Value>;
  /** Read or assigned. */
  variables: Set<Variable>;
  assigned: Set<Variable>;
}

export function surroundingsOf(body: readonly Statement[]): Surroundings {
  const own = new Set<object>();
  const outside: Surroundings = { values: new Set(), variables: new Set(), assigned: new Set() };
  for (const statement of allStatements(body)) {
    for (const value of statement.args) if (!own.has(value)) outside.values.add(value);
    own.add(statement.op === "spread" ? statement.index : statement);
    if (statement.op === "declare") own.add(statement.variable);
    if ("variable" in statement && !own.has(statement.variable)) {
      outside.variables.add(statement.variable);
      if (statement.op === "assign") outside.assigned.add(statement.variable);
    }
  }
  return outside;
}

/** Splits an index into a value and a constant from 0 to `limit`, which targets fold into the address. */
export function splitOffset(index: Value, limit: number): [Value, number] {
  const addend = index.op === "add" ? index.args[1] : undefined;
  const offset = addend?.op === "constant" ? Number(addend.value) : -1;
  return offset >= 0 && offset <= limit ? [index.args[0], offset] : [index, 0];
}
