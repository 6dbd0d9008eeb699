/** Statements, declarations and calls. Every call is inlined. */
import type { AnyNode, Identifier, IfStatement, Node, ThrowStatement, VariableDeclaration } from "acorn";
import type { Block } from "../ir.js";
import { destructure, destructureList, placeOf } from "./assignments.js";
import { mergeOutcomes } from "./branches.js";
import { evaluate, evaluateForEffect, evaluateTest } from "./expressions.js";
import { executeForOf, executeJump, executeLabelled, executeLoop, executeSwitch, requireNoSpread } from "./jumps.js";
import { type Lowering, newFrame } from "./lowering.js";
import { unsupported } from "./refusals.js";
import { Scope } from "./scope.js";
import { Closure, type Term, type Typed } from "./terms.js";
import { bindName, bindNameAhead } from "./variables.js";

const DEEPEST_CALL = 63;

/** Whether the code after a statement can be reached through it. */
export type FallsThrough = boolean;

export function callClosure(lowering: Lowering, closure: Closure, args: readonly Term[], isForEffect: boolean): Term {
  const { ir } = lowering;
  const { source, node, scope } = closure;
  const { frame: caller, scope: callerScope, node: callNode } = lowering;
  if (caller.depth >= DEEPEST_CALL) {
    throw lowering.error("Kernels cannot recurse to a depth that is above 60, or known only at run time. Use a loop.");
  }

  const frame = newFrame(source, lowering.keyOf(callNode), caller.depth + 1, isForEffect);
  lowering.frame = frame;
  lowering.scope = new Scope(scope);
  lowering.node = node;
  if (node.async || node.generator) throw unsupported(lowering, node as AnyNode, "async");
  // Calling itself by its own name, a helper passes `k` like any other argument.
  if (node.id) lowering.scope.define(node.id.name, { term: new Closure(source, node, scope, false) });
  destructureList(lowering, node.params, args, (name, term) => define(lowering, name, term));

  let result: Term;
  if (node.body.type === "BlockStatement") {
    const { block, returns } = frame;
    block.body = ir.capture(() => {
      hoistNames(lowering, node);
      if (execute(lowering, node.body)) leaveFunction(lowering, undefined);
    });
    if (returns.length === 1 && block.body.at(-1)?.op === "exit") {
      // Its one way out is its end, so the result needs no variable and may be anything, such as an array.
      ir.splice(block.body.slice(0, -1));
      result = returns[0].term;
    } else {
      lowering.node = node;
      const merged = mergeOutcomes(lowering, returns);
      ir.append(block);
      result = merged();
    }
  } else {
    result = evaluateResult(lowering, node.body);
  }
  lowering.frame = caller;
  lowering.scope = callerScope;
  lowering.node = callNode;
  return result;
}

function evaluateResult(lowering: Lowering, node: AnyNode): Term {
  return lowering.frame.isForEffect ? evaluateForEffect(lowering, node) : evaluate(lowering, node);
}

function leaveFunction({ ir, frame }: Lowering, term: Term): void {
  const { body } = ir.append<Block>({ op: "block", args: [], body: [] });
  frame.returns.push({ body, term });
  ir.exit(frame.block);
}

function define(lowering: Lowering, target: AnyNode, term: Term): void {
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
      leaveFunction(lowering, node.argument ? evaluateResult(lowering, node.argument) : undefined);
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
