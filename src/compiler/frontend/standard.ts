import type { AnyFunction } from "../signature.js";
import { callClosure } from "./calls.js";
import type { Lowering } from "./lowering.js";
import { type ParsedFunction, parseFunction } from "./parse.js";
import { Closure, Fields, Intrinsic, type Term, tableOf } from "./terms.js";

/**
 * Makes functions that are written in the kernel language into parts of it. Their `k` has the intrinsics and each
 * other, and nothing of the user's, whose helpers may have the same names.
 */
export function standardFunctions<Name extends string>(
  lowering: Lowering,
  functions: Readonly<Record<Name, AnyFunction>>,
): Record<Name, Intrinsic> {
  let k: Fields | undefined;
  const inline = (source: AnyFunction, args: Term[]): Term => {
    k ??= new Fields("`k`", tableOf(lowering.intrinsics, members));
    const parsed = parseFunction(source) as ParsedFunction;
    const outer = lowering.standardCall;
    lowering.standardCall ??= { source: lowering.frame.source, node: lowering.node };
    const result = callClosure(
      lowering,
      new Closure(parsed, parsed.node, lowering.globals, false),
      [k, ...args],
      false,
    );
    lowering.standardCall = outer;
    return result;
  };
  const members = Object.fromEntries(
    Object.entries<AnyFunction>(functions).map(([name, source]) => [
      name,
      new Intrinsic((...args) => inline(source, args)),
    ]),
  ) as Record<Name, Intrinsic>;
  return members;
}
