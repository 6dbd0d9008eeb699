/** Names and items that are assigned to. `key` identifies one in every round, and `subject` names it in errors. */
import type { Identifier } from "acorn";
import type { Nest } from "../computed.js";
import type { Variable } from "../ir.js";
import { isInteger } from "../scalar-types.js";
import {
  adopt,
  adoptAll,
  describeShape,
  hasShapeOf,
  identitiesOf,
  itemsOf,
  newIdentity,
  overPlaces,
  shapedLike,
  watched,
} from "./containers.js";
import type { Lowering } from "./lowering.js";
import type { Binding, Place } from "./scope.js";
import { type Container, isContainer, isScalar, type Term, Typed, Weak } from "./terms.js";
import { commonKind, type Kind, settle, toAlternative } from "./typing.js";

/** What a declaration with a value binds its name to. */
export function bindName(lowering: Lowering, name: Identifier, term: Term): Binding {
  if (!lowering.frame.source.reassigned.has(name)) return { term };
  return declareVariable(lowering, lowering.keyOf(name), `\`${name.name}\``, term);
}

/** A name that gets its value later. With just one assignment it is as good as a `const` wherever that is at hand. */
export function bindNameAhead(lowering: Lowering, name: Identifier): Place {
  const key = lowering.keyOf(name);
  const { escapingNames } = lowering.inference;
  if (lowering.frame.source.reassigned.has(name) || escapingNames.has(key)) {
    return declareVariable(lowering, key, `\`${name.name}\``, undefined);
  }
  return compileTimeVariable(lowering, undefined, () => lowering.learn(escapingNames, key));
}

export function declareVariable(lowering: Lowering, key: string, subject: string, initial: Term): Place {
  if (isScalar(initial)) return numberVariable(lowering, key, subject, initial);
  if (isContainer(initial)) return containerVariable(lowering, key, subject, initial);
  const blank = initial ?? lowering.inference.blanks.get(key);
  if (blank === undefined || isContainer(blank)) return unsetVariable(lowering, key, subject, initial, blank);
  return compileTimeVariable(lowering, initial, () => {
    throw lowering.error(
      `${subject} holds an array, a function or text, which cannot be chosen at run time. Use each in a branch of its own.`,
    );
  });
}

function mismatch(lowering: Lowering, subject: string, held: string, term: Term): Error {
  return lowering.error(
    `${subject} holds ${held}, so it cannot be given ${describeShape(term)}. Use another variable for that.`,
  );
}

/** A variable has the join of all that is assigned to it, which later rounds know from the start. */
export function widenVariable(lowering: Lowering, key: string, term: Term): Kind {
  const { variableTypes } = lowering.inference;
  const before = variableTypes.get(key);
  const after = commonKind(lowering, [term], before);
  if (after === before) return after;
  // A counter that goes from "whole" to int32, as most do, is lowered in the same way and is worth no second round.
  const treatment = (kind: Kind): Kind => (kind === "open" ? kind : settle(lowering, kind));
  if (before !== undefined && treatment(after) !== treatment(before)) lowering.inference.changed = true;
  variableTypes.set(key, after);
  return after;
}

export function readNumber(lowering: Lowering, key: string, variable: Variable): Term {
  const { ir, inference } = lowering;
  const value = ir.read(variable);
  const kind = inference.variableTypes.get(key) as Kind;
  // If its kind changed during this round, its storage is out of date and must not feed back into the inference.
  if (kind !== "open") return new Typed(ir.convert(value, settle(lowering, kind)));
  // It has only ever held number arguments, so like them it becomes an integer on meeting one.
  return new Weak("open", (type) => {
    if (isInteger(type)) widenVariable(lowering, key, new Typed(ir.constant(type, 0)));
    return ir.convert(value, type);
  });
}

function numberVariable(lowering: Lowering, key: string, subject: string, initial: Term): Place {
  const type = settle(lowering, widenVariable(lowering, key, initial));
  const variable = lowering.ir.declare(toAlternative(lowering, initial, type));
  return {
    get: () => readNumber(lowering, key, variable),
    set: (term) => {
      if (!isScalar(term)) throw mismatch(lowering, subject, "a number", term);
      widenVariable(lowering, key, term);
      lowering.ir.assign(variable, toAlternative(lowering, term, type));
    },
  };
}

/** It has a variable for each item, into which an assignment copies. */
function containerVariable(lowering: Lowering, key: string, subject: string, initial: Container): Place {
  const { aliasing, inference } = lowering;
  const places: Record<string, Place> = {};
  for (const [name, item] of Object.entries(itemsOf(initial))) {
    places[name] = declareVariable(
      lowering,
      `${key}.${name}`,
      `An item of ${subject.replace(/^[A-Z]/, (first) => first.toLowerCase())}`,
      item,
    );
  }
  const identity = newIdentity(lowering, identitiesOf(lowering, initial));
  const placeAt = (name: string): Place => watched(lowering, identity, places[name]);

  const get = (): Term => {
    const read = `${lowering.keyOf(lowering.node)}:${key}`;
    if (!aliasing || inference.lastingReads.has(read)) {
      const snapshot = shapedLike(initial, (name) => placeAt(name).get());
      return adopt(lowering, snapshot, read, newIdentity(lowering, identity));
    }
    // Changes must reach the variable, so this is no copy until it turns out to outlast the variable's value.
    const view = aliasing.newView(identity);
    return overPlaces(lowering, initial, identity, (name) => {
      aliasing.read(view, () => void lowering.learn(inference.lastingReads, read));
      return placeAt(name);
    });
  };
  const set = (term: Term): void => {
    if (!hasShapeOf(initial, term)) throw mismatch(lowering, subject, describeShape(initial), term);
    const items = Object.entries(itemsOf(term));
    aliasing?.fill(identity, identitiesOf(lowering, term));
    for (const [name, item] of items) places[name].set(item);
  };
  return { get, set };
}

/** Stands for a term in later rounds, in which the term's own parts mean nothing. */
function blankOf(term: Term): Term {
  if (isContainer(term)) return shapedLike(term, (name) => blankOf(itemsOf(term)[name]));
  return isScalar(term) ? false : undefined;
}

/** It starts as `undefined` or `null`, which the device holds as zeros. */
function unsetVariable(lowering: Lowering, key: string, subject: string, initial: Term, blank: Term): Place {
  const { ir, inference } = lowering;
  const place = declareVariable(lowering, key, subject, adoptAll(lowering, blank, `${key}?`) ?? false);
  const { loopDepth } = ir;
  let setIn: Nest | undefined;
  return {
    get: () => {
      if (!setIn && ir.loopDepth === loopDepth) return initial;
      const term = place.get();
      if (!setIn?.isOpen) lowering.maybeUnset.add(term);
      return term;
    },
    set: (term) => {
      if (!blank && !isScalar(term) && !setIn && !inference.blanks.has(key)) {
        inference.blanks.set(key, blankOf(term) ?? "");
        inference.changed = true;
      }
      place.set(term);
      if (!setIn?.isOpen) setIn = ir.nest;
    },
  };
}

/** Holds any term at no cost, and calls `giveUp` when what it holds depends on how the kernel runs. */
function compileTimeVariable({ ir }: Lowering, initial: Term, giveUp: () => void): Place {
  let held = initial;
  let setIn: Nest | undefined;
  let { loopDepth } = ir;
  let wasReadInLoop = false;
  return {
    get: () => {
      wasReadInLoop ||= ir.loopDepth > loopDepth;
      if (setIn ? !setIn.isOpen : wasReadInLoop && held === undefined) giveUp();
      return held;
    },
    set: (term) => {
      if (term === held && (setIn?.isOpen ?? true)) return;
      if (wasReadInLoop && ir.loopDepth > loopDepth) giveUp();
      [held, setIn, loopDepth, wasReadInLoop] = [term, ir.nest, ir.loopDepth, false];
    },
  };
}

/** Call it before asking whether a term is `undefined` or `null`. */
export function requireSet(lowering: Lowering, term: Term): Term {
  if (!lowering.maybeUnset.has(term)) return term;
  throw lowering.error(
    `A kernel cannot tell whether ${lowering.nameOf(term) ?? "this variable"} has a value yet. Start it with one, such as Infinity or -1, or keep a boolean beside it.`,
  );
}
