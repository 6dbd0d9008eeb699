/** Loops, `switch` and labels, and the `break` and `continue` that leave them. */
import type {
  AnyNode,
  BreakStatement,
  ContinueStatement,
  ForOfStatement,
  LabeledStatement,
  SwitchStatement,
} from "acorn";
import type { Block } from "../ir.js";
import { choose, truthOf } from "./branches.js";
import { evaluate, evaluateForEffect, evaluateTest } from "./expressions.js";
import type { JumpTarget, Lowering } from "./lowering.js";
import { binary } from "./operators.js";
import {
  execute,
  executeDeclaration,
  executeEither,
  type FallsThrough,
  hoistFunctions,
  hoistNames,
  initialise,
} from "./statements.js";
import { isTuple, Range, type Term, Typed } from "./terms.js";
import { toIndex } from "./typing.js";

export function requireNoSpread(lowering: Lowering, left: readonly JumpTarget[]): void {
  if (left.every(({ exit }) => exit)) return;
  throw lowering.error(
    "The iterations of k.spread() have no order, so none can end the loop. Use `continue`, or a plain loop.",
  );
}

export function executeJump(lowering: Lowering, { type, label }: BreakStatement | ContinueStatement): FallsThrough {
  const { targets } = lowering.frame;
  const isBreak = type === "BreakStatement";
  const named = targets.findLastIndex((target) => target.label === label?.name && (label || isBreak || target.next));
  // A label's loop is the first one inside it.
  const place = isBreak ? named : targets.findIndex(({ next }, at) => at >= named && next);
  requireNoSpread(lowering, targets.slice(isBreak ? place : place + 1));
  lowering.ir.exit(targets[place][isBreak ? "exit" : "next"] as Block);
  return false;
}

/** Runs `body` in a block of its own, for jumps to leave. */
function withTarget(
  lowering: Lowering,
  targetOf: (block: Block) => JumpTarget,
  body: () => FallsThrough,
): FallsThrough {
  const { ir, frame } = lowering;
  let goesOn = true;
  ir.block("block", (block) => {
    frame.targets.push(targetOf(block));
    goesOn = lowering.inScope(body) || ir.isLeft(block);
    frame.targets.pop();
  });
  return goesOn;
}

export function executeLabelled(lowering: Lowering, { label, body }: LabeledStatement): FallsThrough {
  return withTarget(
    lowering,
    (exit) => ({ label: label.name, exit }),
    () => execute(lowering, body),
  );
}

/** Finds the case to start at, and runs each one that is not before it. */
export function executeSwitch(lowering: Lowering, node: SwitchStatement): FallsThrough {
  const { cases } = node;
  const value = evaluate(lowering, node.discriminant);
  const fallback = cases.findIndex(({ test }) => !test);
  const search = (from: number): Term => {
    if (from === cases.length) return fallback < 0 ? from : fallback;
    const { test } = cases[from];
    const next = (): Term => search(from + 1);
    return test ? choose(lowering, binary(lowering, "===", value, evaluate(lowering, test)), () => from, next) : next();
  };

  return withTarget(
    lowering,
    (exit) => ({ exit }),
    () => {
      hoistNames(lowering, node);
      hoistFunctions(
        lowering,
        cases.flatMap(({ consequent }) => consequent),
      );
      const start = search(0);
      return cases.every(({ consequent }, place) => {
        const isSure = fallback >= 0 && place === cases.length - 1;
        const runs = isSure || truthOf(lowering, binary(lowering, "<=", start, place));
        const step = (statement: AnyNode): FallsThrough =>
          statement.type === "VariableDeclaration"
            ? executeDeclaration(lowering, statement, true)
            : execute(lowering, statement);
        return executeEither(
          lowering,
          runs,
          () => consequent.every(step),
          () => true,
        );
      });
    },
  );
}

function iterate(lowering: Lowering, body: AnyNode, exit: Block | undefined): FallsThrough {
  return withTarget(
    lowering,
    (next) => ({ exit, next }),
    () => execute(lowering, body),
  );
}

interface LoopParts {
  before?: AnyNode | null;
  body: AnyNode;
  update?: AnyNode | null;
  after?: AnyNode;
}

export function executeLoop(lowering: Lowering, { before, body, update, after }: LoopParts): FallsThrough {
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

export function executeForOf(lowering: Lowering, { left, right, body }: ForOfStatement): FallsThrough {
  const { ir, groupSize = 1 } = lowering;
  const isDeclaration = left.type === "VariableDeclaration";
  const step = (item: Term, exit?: Block): FallsThrough =>
    lowering.inScope(() => {
      initialise(lowering, isDeclaration ? left.declarations[0].id : left, item, !isDeclaration || left.kind === "var");
      return iterate(lowering, body, exit);
    });

  const items = evaluate(lowering, right);
  lowering.node = right;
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
    throw lowering.error(
      `\`for...of\` takes a list, k.unroll() or k.spread(), but ${lowering.identify(items)}. Count with a plain loop.`,
    );
  }
  return fallsThrough;
}
