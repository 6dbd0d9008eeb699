/** Statements, declarations and calls. Every call is inlined. */
import type { AnyNode, ForOfStatement, IfStatement, VariableDeclaration } from "acorn";
import type { Block } from "../ir.js";
import { evaluate, evaluateForEffect, evaluateTest, member, unsupported } from "./expressions.js";
import { type Lowering, newFrame } from "./lowering.js";
import { Scope } from "./scope.js";
import { Closure, describeTerm, isTuple, Range, type Term, Typed } from "./terms.js";
import { declareVariable, mergeOutcomes, toIndex } from "./typing.js";

const DEEPEST_CALL = 64;

/** Whether the code after a statement can be reached through it. */
type FallsThrough = boolean;

export function callClosure(
  lowering: Lowering,
  { source, node, scope }: Closure,
  args: readonly Term[],
  isForEffect: boolean,
): Term {
  const { ir } = lowering;
  if (node.async || node.generator) throw lowering.error("Kernels and their helpers cannot be async or generators.");
  const path = lowering.keyOf(lowering.node);
  if (path.split("/").length > DEEPEST_CALL) throw lowering.error("Kernels cannot recurse. Use a loop.");

  const caller = { frame: lowering.frame, scope: lowering.scope, node: lowering.node };
  const frame = newFrame({ source, path, outside: scope, isForEffect });
  Object.assign(lowering, { frame, scope: new Scope(scope), node });
  destructureList(lowering, node.params, args, (name, term) => define(lowering, name, term));

  let result: Term;
  if (node.body.type === "BlockStatement") {
    const { block, returns } = frame;
    block.body = ir.capture(() => {
      if (execute(lowering, node.body)) leaveFunction(lowering, undefined);
    });
    if (returns.length === 1 && block.body.at(-1)?.op === "exit") {
      // Its one way out is its end, so the result needs no variable and may be anything, such as an array.
      ir.splice(block.body.slice(0, -1));
      result = returns[0].term;
    } else {
      const merged = mergeOutcomes(lowering, returns);
      ir.append(block);
      result = merged();
    }
  } else {
    result = evaluateResult(lowering, node.body);
  }
  Object.assign(lowering, caller);
  return result;
}

function evaluateResult(lowering: Lowering, node: AnyNode): Term {
  return (lowering.frame.isForEffect ? evaluateForEffect : evaluate)(lowering, node);
}

function leaveFunction({ ir, frame }: Lowering, term: Term): void {
  const { body } = ir.append<Block>({ op: "block", args: [], body: [] });
  frame.returns.push({ body, term });
  ir.exit(frame.block);
}

type Binder = (target: AnyNode, term: Term) => void;

export function destructure(lowering: Lowering, pattern: AnyNode, term: Term, bind: Binder): void {
  if (pattern.type === "AssignmentPattern") {
    destructure(lowering, pattern.left, term === undefined ? evaluate(lowering, pattern.right) : term, bind);
  } else if (pattern.type === "ArrayPattern") {
    if (!isTuple(term)) throw lowering.error(`Only a list can be unpacked, but this is ${describeTerm(term)}.`);
    const needed = pattern.elements.findLastIndex((element) => element?.type === "Identifier") + 1;
    if (needed > term.length) throw lowering.error(`This unpacks ${needed} values from a list of ${term.length}.`);
    destructureList(lowering, pattern.elements, term, bind);
  } else if (pattern.type === "ObjectPattern") {
    for (const property of pattern.properties) {
      if (property.type !== "Property" || property.computed || property.key.type !== "Identifier") {
        throw unsupported(lowering, property);
      }
      destructure(lowering, property.value, member(lowering, term, property.key.name), bind);
    }
  } else {
    bind(pattern, term);
  }
}

function destructureList(
  lowering: Lowering,
  patterns: readonly (AnyNode | null)[],
  terms: readonly Term[],
  bind: Binder,
): void {
  for (const [place, pattern] of patterns.entries()) {
    if (pattern?.type === "RestElement") destructure(lowering, pattern.argument, terms.slice(place), bind);
    else if (pattern) destructure(lowering, pattern, terms[place], bind);
  }
}

function define(lowering: Lowering, name: AnyNode, term: Term): void {
  if (name.type !== "Identifier") throw unsupported(lowering, name);
  lowering.scope.define(
    name.name,
    lowering.frame.source.reassigned.has(name) ? declareVariable(lowering, name, term) : { term },
  );
}

function executeDeclaration(lowering: Lowering, { kind, declarations }: VariableDeclaration): void {
  const { scope, frame } = lowering;
  for (const { id, init } of declarations) {
    destructure(lowering, id, init ? evaluate(lowering, init) : undefined, (name, term) => {
      // Here `var` is scoped like `let`, so a second one would not be the same variable, as it is in JavaScript.
      if (kind === "var" && name.type === "Identifier" && scope.find(name.name) !== frame.outside.find(name.name)) {
        throw lowering.error(`\`${name.name}\` is declared twice. Declare it once, with \`let\`.`);
      }
      define(lowering, name, term);
    });
  }
}

function execute(lowering: Lowering, node: AnyNode): FallsThrough {
  const { ir, frame } = lowering;
  lowering.node = node;
  switch (node.type) {
    case "BlockStatement":
      return lowering.inScope(() => executeList(lowering, node.body));
    case "ExpressionStatement":
      evaluateForEffect(lowering, node.expression);
      return true;
    case "VariableDeclaration":
      executeDeclaration(lowering, node);
      return true;
    case "EmptyStatement":
    case "FunctionDeclaration":
      return true;
    case "IfStatement":
      return executeIf(lowering, node);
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
      if (frame.loops.some(({ exit }) => !exit)) throw leavesSpread(lowering);
      leaveFunction(lowering, node.argument ? evaluateResult(lowering, node.argument) : undefined);
      return false;
    case "BreakStatement":
    case "ContinueStatement": {
      const loop = frame.loops[frame.loops.length - 1];
      const target = node.type === "BreakStatement" ? loop.exit : loop.next;
      if (!target) throw leavesSpread(lowering);
      ir.exit(target);
      return false;
    }
    default:
      throw unsupported(lowering, node);
  }
}

function leavesSpread(lowering: Lowering): Error {
  return lowering.error(
    "The iterations of k.spread() have no order, so none can end the loop. Use `continue`, or a plain loop.",
  );
}

function executeList(lowering: Lowering, nodes: readonly AnyNode[]): FallsThrough {
  for (const node of nodes) {
    if (node.type === "FunctionDeclaration" && node.id) {
      lowering.scope.define(node.id.name, { term: new Closure(lowering.frame.source, node, lowering.scope, false) });
    }
  }
  return nodes.every((node) => execute(lowering, node));
}

function executeIf(lowering: Lowering, { test, consequent, alternate }: IfStatement): FallsThrough {
  const truth = evaluateTest(lowering, test);
  const branch = (node: AnyNode | null | undefined): FallsThrough =>
    !node || lowering.inScope(() => execute(lowering, node));
  if (typeof truth === "boolean") return branch(truth ? consequent : alternate);
  const fallsThrough: FallsThrough[] = [];
  lowering.ir.if(
    truth.value,
    () => fallsThrough.push(branch(consequent)),
    () => fallsThrough.push(branch(alternate)),
  );
  return fallsThrough.includes(true);
}

/** One pass through a loop's body, in a block of its own for `continue` to leave. */
function iterate(lowering: Lowering, body: AnyNode, exit: Block | undefined): FallsThrough {
  let goesOn = true;
  lowering.ir.block("block", (next) => {
    lowering.frame.loops.push({ exit, next });
    goesOn = lowering.inScope(() => execute(lowering, body)) || lowering.ir.isLeft(next);
    lowering.frame.loops.pop();
  });
  return goesOn;
}

interface LoopParts {
  before?: AnyNode | null;
  body: AnyNode;
  update?: AnyNode | null;
  after?: AnyNode;
}

function executeLoop(lowering: Lowering, { before, body, update, after }: LoopParts): FallsThrough {
  const { ir } = lowering;
  let exits = false;
  ir.block("loop", (loop) => {
    const leaveUnless = (test: AnyNode | null | undefined): void => {
      const truth = test ? evaluateTest(lowering, test) : true;
      if (truth === true) return;
      ir.if(truth ? ir.op("not", truth.value) : ir.constant("bool", 1), () => ir.exit(loop));
    };
    leaveUnless(before);
    iterate(lowering, body, loop);
    if (update) evaluateForEffect(lowering, update);
    leaveUnless(after);
    exits = lowering.ir.isLeft(loop);
  });
  return exits;
}

function executeForOf(lowering: Lowering, node: ForOfStatement): FallsThrough {
  const { ir, groupSize = 1 } = lowering;
  if (node.left.type !== "VariableDeclaration") throw unsupported(lowering, node.left);
  const pattern = (node.left as VariableDeclaration).declarations[0].id;
  const step = (item: Term, exit?: Block): FallsThrough =>
    lowering.inScope(() => {
      destructure(lowering, pattern, item, (name, term) => define(lowering, name, term));
      return iterate(lowering, node.body, exit);
    });

  const items = evaluate(lowering, node.right);
  lowering.node = node.right;
  let fallsThrough = true;
  if (isTuple(items)) {
    ir.block("block", (unrolled) => {
      fallsThrough = items.every((item) => step(item, unrolled)) || ir.isLeft(unrolled);
    });
  } else if (items instanceof Range) {
    const [begin, end] = [toIndex(lowering, items.begin), toIndex(lowering, items.end)];
    const first = groupSize === 1 ? begin : ir.op("add", begin, ir.builtin("thread"));
    ir.spread(first, end, ir.int(groupSize), (index) => step(new Typed(index)));
  } else {
    throw lowering.error(`\`for...of\` takes a list, k.unroll() or k.spread(), but this is ${describeTerm(items)}.`);
  }
  return fallsThrough;
}
