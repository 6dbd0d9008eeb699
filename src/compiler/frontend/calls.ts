/** Calls of functions in the kernel language, every one of which is inlined. */
import type { AnyNode } from "acorn";
import type { Block } from "../ir.js";
import { destructureList } from "./assignments.js";
import { mergeOutcomes } from "./branches.js";
import { evaluate, evaluateForEffect } from "./expressions.js";
import { type Lowering, newFrame } from "./lowering.js";
import { unsupported } from "./refusals.js";
import { Scope } from "./scope.js";
import { define, execute, hoistNames } from "./statements.js";
import { Closure, type Term } from "./terms.js";

const DEEPEST_CALL = 63;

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
      if (execute(lowering, node.body)) returnFromCall(lowering);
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

export function returnFromCall(lowering: Lowering, result?: AnyNode | null): void {
  const { ir, frame } = lowering;
  const term = result ? evaluateResult(lowering, result) : undefined;
  const { body } = ir.append<Block>({ op: "block", args: [], body: [] });
  frame.returns.push({ body, term });
  ir.exit(frame.block);
}
