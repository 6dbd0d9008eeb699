/** The methods of lists. All of them are unrolled. */
import { logical, truthOf } from "./branches.js";
import { adopt, listItem, overPlaces } from "./containers.js";
import { invoke } from "./expressions.js";
import type { Lowering } from "./lowering.js";
import { binary } from "./operators.js";
import { Intrinsic, isStatic, type Term } from "./terms.js";

/** Unlike other intrinsics, it may give lists that are not new, so it adopts the new ones itself. */
export class ListMethod extends Intrinsic {}

export function listMethod(lowering: Lowering, list: readonly Term[], name: string): ListMethod {
  const indices = [...list.keys()];
  const visit = (callee: Term, at: number, isForEffect = false): Term =>
    invoke(lowering, callee, [list[at], at, list], isForEffect);
  const search = (operator: "&&" | "||", callee: Term): Term =>
    indices.reduce<Term>(
      (found, at) => logical(lowering, operator, found, () => truthOf(lowering, visit(callee, at))),
      operator === "&&",
    );

  const methods: Record<string, (...args: Term[]) => Term> = {
    map: (callee) =>
      adopt(
        lowering,
        indices.map((at) => visit(callee, at)),
      ),
    forEach: (callee) => {
      for (const at of indices) visit(callee, at, true);
      return undefined;
    },
    reduce: (callee, ...initial) => {
      const start = initial.length > 0 ? initial[0] : listItem(lowering, list, 0).get();
      const steps = indices.slice(initial.length > 0 ? 0 : 1);
      return steps.reduce<Term>((total, at) => invoke(lowering, callee, [total, list[at], at, list]), start);
    },
    some: (callee) => search("||", callee),
    every: (callee) => search("&&", callee),
    slice: (...bounds) => {
      const unknown = bounds.find((bound) => !isStatic(bound));
      if (unknown) {
        throw lowering.error(
          `The bounds of a slice must be known at compile time, but ${lowering.identify(unknown)}. Index the items one by one.`,
        );
      }
      return adopt(lowering, list.slice(...(bounds as number[])));
    },
    at: (index) => {
      const wrap = binary(lowering, "*", binary(lowering, "<", index, 0), list.length);
      return listItem(lowering, list, binary(lowering, "+", index, wrap)).get();
    },
    keys: () => indices,
    // As in JavaScript, each item is read when the loop comes to it.
    entries: () =>
      overPlaces(lowering, list, 0n, (at) => ({
        get: () => adopt(lowering, [Number(at), list[Number(at)]]),
        set: () => {},
      })),
  };
  if (Object.hasOwn(methods, name)) return new ListMethod(methods[name]);
  const remedy = ["push", "pop", "shift", "unshift", "splice"].includes(name)
    ? "Their length is fixed: make one of full length, as in `k.unroll(n).map(() => 0)`, and assign to its items."
    : `Write a loop, or use one of length, ${Object.keys(methods).join(", ")}.`;
  throw lowering.error(`Lists have no \`${name}\` in a kernel. ${remedy}`);
}
