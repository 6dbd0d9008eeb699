/** A kernel's constants and helpers as terms. */
import { type AnyFunction, PlainFunction } from "../signature.js";
import type { Lowering } from "./lowering.js";
import { parseFunction } from "./parse.js";
import { Closure, Fields, isStatic, type Term } from "./terms.js";

/** `owners` are the lists and objects that `member` lies in. */
export function fromHost(lowering: Lowering, member: unknown, owners: readonly unknown[] = []): Term {
  if (typeof member === "function") {
    const source = parseFunction(member as AnyFunction);
    if (!source)
      throw lowering.error("This helper has no source text. Pass a plain function, not a bound or built-in one.");
    return new Closure(source, source.node, lowering.globals, true);
  }
  if (member instanceof PlainFunction) {
    const { source, node, scope } = fromHost(lowering, member.source) as Closure;
    return new Closure(source, node, scope, false);
  }
  if (isStatic(member as Term)) return member as Term;
  if (owners.includes(member))
    throw lowering.error("This constant contains itself. Pass only the values that are needed.");
  if (Symbol.dispose in (member as object)) {
    throw lowering.error("Constants are compiled in, so they cannot be on a device. Pass this as an argument.");
  }
  const path = [...owners, member];
  if (Symbol.iterator in (member as object))
    return [...(member as Iterable<unknown>)].map((item) => fromHost(lowering, item, path));
  const entries = Object.entries(member as object).map(([name, item]) => [name, fromHost(lowering, item, path)]);
  return new Fields("this constant", Object.fromEntries(entries));
}
