/** Reading and assigning `object[key]` and `object.key`. */
import { membersOfArray } from "./array-terms.js";
import { load, locateFlat, store } from "./arrays.js";
import { isComplexTerm } from "./casts.js";
import { adoptAll, listItem, namedItem } from "./containers.js";
import { listMethod } from "./list-methods.js";
import type { Lowering } from "./lowering.js";
import type { Place } from "./scope.js";
import { ArrayTerm, Fields, Getter, isScalar, isStatic, isTuple, type Term, Typed } from "./terms.js";

/** With `mayLack`, where the code provides for it, a missing member is undefined. Elsewhere it is a mistake. */
export function member(lowering: Lowering, object: Term, key: Term, mayLack = false): Term {
  if (typeof key === "string") {
    if (object instanceof ArrayTerm) return member(lowering, membersOfArray(lowering, object), key, mayLack);
    if (key === "length" && isTuple(object)) return object.length;
    if (isTuple(object) && !Object.hasOwn(object, key) && (!mayLack || key in object)) {
      return listMethod(lowering, object, key);
    }
  }
  const items = object instanceof Fields ? object.entries : isTuple(object) && object;
  if (mayLack && items && isStatic(key) && !Object.hasOwn(items, String(key))) return undefined;
  const entry: Term | Getter = memberPlace(lowering, object, key).get();
  return entry instanceof Getter ? entry.get() : entry;
}

export function memberPlace(lowering: Lowering, object: Term, key: Term): Place {
  if (object instanceof ArrayTerm) {
    const index = locateFlat(lowering, object, key);
    return {
      get: () => adoptAll(lowering, load(lowering, object, index)),
      set: (term) => store(lowering, object, index, term),
    };
  }
  if (isTuple(object)) return listItem(lowering, object, key);
  if (object instanceof Fields && isStatic(key) && Object.hasOwn(object.entries, String(key))) {
    return namedItem(lowering, object, String(key));
  }

  const isForArrays = typeof key !== "string" || ["get", "set", "shape", "length"].includes(key);
  if (lowering.definition.isElementwise && isForArrays && (isScalar(object) || isComplexTerm(object))) {
    const subject = lowering.nameOf(object) ?? "this parameter";
    throw lowering.error(
      `Inside vectorize, ${subject} is one element, not the array: use \`kernel\` to reach other elements.`,
    );
  }
  if (!(object instanceof Fields)) {
    const isElement = object instanceof Typed && object.value.op === "load" && typeof key !== "string";
    const remedy = isElement ? " For several axes, use `get(y, x)` and `set(y, x, value)`." : "";
    throw lowering.error(`Only arrays, lists and objects can be indexed, but ${lowering.identify(object)}.${remedy}`);
  }
  throw lowering.error(`There is no \`${fieldName(lowering, key)}\` on ${object.description}.`);
}

export function fieldName(lowering: Lowering, key: Term): string {
  if (isStatic(key)) return String(key);
  throw lowering.error(`An object's key must be known at compile time, but ${lowering.identify(key)}. Use a list.`);
}
