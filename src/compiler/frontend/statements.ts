/** Statements and declarations. */
import type { AnyNode, Identifier, IfStatement, Node, ThrowStatement, VariableDeclaration } from "acorn";
import { destructure, placeOf } from "./assignments.js";
import { returnFromCall } from "./calls.js";
import { evaluate, evaluateForEffect, evaluateTest } from "./expressions.js";
import { executeForOf, executeJump, executeLabelled, executeLoop, executeSwitch, requireNoSpread } from "./jumps.js";
import type { Lowering } from "./lowering.js";
import { unsupported } from "./refusals.js";
import { Closure, type Term, type Typed } from "./terms.js";
import { bindName, bindNameAhead } from "./variables.js";

/** Whether the code after a statement can be reached through it. */
export type FallsThrough = boolean;

export function define(lowering: Lowering, target: AnyNode, term: Term): void {
  const name = target as Identifier;
  lowering.scope.define(name.name, bindName(lowering, name, term));
}

export function hoistNames(lowering: Lowering, owner: Node): void {
  for (const name of lowering.frame.source.hoisted.get(owner) ?? []) {
    lowering.scope.define(name.name, bindNameAhead(lowering, name));
  }
}

export function hoistFunctions(lowering: Lowering, nodes: readonly AnyNode[]): void {
  for (const node of nodes) {
    if (node.type === "FunctionDeclaration" && node.id) {
      lowering.scope.define(node.id.name, { term: new Closure(lowering.frame.source, node, lowering.scope, false) });
    }
  }
}

/** Gives a value to the names of a pattern, which it declares unless they exist already. */
export function initialise(lowering: Lowering, pattern: AnyNode, term: Term, exists: boolean): void {
  destructure(lowering, pattern, term, (target, item) =>
    exists ? placeOf(lowering, target).set(item) : define(lowering, target, item),
  );
}

export function executeDeclaration(lowering: Lowering, node: VariableDeclaration, isHoisted: boolean): FallsThrough {
  for (const { id, init } of node.declarations) {
    if (init) initialise(lowering, id, evaluate(lowering, init), isHoisted);
    else if (!isHoisted && id.type === "Identifier") lowering.scope.define(id.name, bindNameAhead(lowering, id));
  }
  return true;
}

export function execute(lowering: Lowering, node: AnyNode): FallsThrough {
  lowering.node = node;
  switch (node.type) {
    case "BlockStatement":
      return lowering.inScope(() => {
        hoistFunctions(lowering, node.body);
        return node.body.every((statement) => execute(lowering, statement));
      });
    case "ExpressionStatement":
      evaluateForEffect(lowering, node.expression);
      return true;
    case "VariableDeclaration":
      return executeDeclaration(lowering, node, node.kind === "var");
    case "EmptyStatement":
    case "DebuggerStatement":
    case "FunctionDeclaration":
      return true;
    case "IfStatement":
      return executeIf(lowering, node);
    case "SwitchStatement":
      return executeSwitch(lowering, node);
    case "LabeledStatement":
      return executeLabelled(lowering, node);
    case "ForStatement":
      return lowering.inScope(() => {
        if (node.init?.type === "VariableDeclaration") execute(lowering, node.init);
        else if (node.init) evaluateForEffect(lowering, node.init);
        return executeLoop(lowering, { before: node.test, body: node.body, update: node.update });
      });
    case "WhileStatement":
      return executeLoop(lowering, { before: node.test, body: node.body });
    case "DoWhileStatement":
      return executeLoop(lowering, { body: node.body, after: node.test });
    case "ForOfStatement":
      return executeForOf(lowering, node);
    case "ReturnStatement":
      requireNoSpread(lowering, lowering.frame.targets);
      returnFromCall(lowering, node.argument);
      return false;
    case "BreakStatement":
    case "ContinueStatement":
      return executeJump(lowering, node);
    case "ThrowStatement":
      throw thrownError(lowering, node);
    default:
      throw unsupported(lowering, node);
  }
}

/** Standard functions throw only for what is known at compile time, so their errors are the compiler's. */
function thrownError(lowering: Lowering, node: ThrowStatement): Error {
  if (!lowering.standardCall || !("arguments" in node.argument)) return unsupported(lowering, node);
  return lowering.error(String(evaluate(lowering, node.argument.arguments[0])));
}

function executeIf(lowering: Lowering, { test, consequent, alternate }: IfStatement): FallsThrough {
  const branch = (node: AnyNode | null | undefined) => (): FallsThrough =>
    !node || lowering.inScope(() => execute(lowering, node));
  return executeEither(lowering, evaluateTest(lowering, test), branch(consequent), branch(alternate));
}

export function executeEither(
  lowering: Lowering,
  truth: boolean | Typed,
  whenTrue: () => FallsThrough,
  whenFalse: () => FallsThrough,
): FallsThrough {
  if (typeof truth === "boolean") return truth ? whenTrue() : whenFalse();
  const fallsThrough: FallsThrough[] = [];
  lowering.ir.if(
    truth.value,
    () => fallsThrough.push(whenTrue()),
    () => fallsThrough.push(whenFalse()),
  );
  return fallsThrough.includes(true);
}
