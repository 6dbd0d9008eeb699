/** Assignments, and the patterns that declarations and parameters share with them. */
import type { AnyNode, AssignmentExpression, ObjectPattern, UpdateExpression } from "acorn";
import { logical } from "./branches.js";
import { adopt, itemsOf, namesOf } from "./containers.js";
import { evaluate, lookUp, propertyKey } from "./expressions.js";
import type { Lowering } from "./lowering.js";
import { fieldName, member, memberPlace } from "./members.js";
import { binary } from "./operators.js";
import { unsupported } from "./refusals.js";
import type { Place } from "./scope.js";
import { ArrayTerm, Fields, isContainer, isTuple, type Term } from "./terms.js";
import { requireSet } from "./variables.js";

type Binder = (target: AnyNode, term: Term) => void;

export function destructure(lowering: Lowering, pattern: AnyNode, term: Term, bind: Binder): void {
  if (pattern.type === "AssignmentPattern") {
    const given = requireSet(lowering, term);
    destructure(lowering, pattern.left, given === undefined ? evaluate(lowering, pattern.right) : given, bind);
  } else if (pattern.type === "ArrayPattern") {
    if (!isTuple(term)) throw lowering.error(`Only a list can be unpacked, but ${lowering.identify(term)}.`);
    const needed = pattern.elements.findLastIndex((element) => element?.type === "Identifier") + 1;
    if (needed > term.length) throw lowering.error(`This unpacks ${needed} values from a list of ${term.length}.`);
    destructureList(lowering, pattern.elements, term, bind);
  } else if (pattern.type === "ObjectPattern") {
    destructureObject(lowering, pattern, term, bind);
  } else {
    bind(pattern, term);
  }
}

export function destructureList(
  lowering: Lowering,
  patterns: readonly (AnyNode | null)[],
  terms: readonly Term[],
  bind: Binder,
): void {
  for (let place = 0; place < patterns.length; place++) {
    const pattern = patterns[place];
    if (pattern?.type === "RestElement") {
      destructure(lowering, pattern.argument, adopt(lowering, terms.slice(place), lowering.keyOf(pattern)), bind);
    } else if (pattern) {
      destructure(lowering, pattern, terms[place], bind);
    }
  }
}

function destructureObject(lowering: Lowering, { properties }: ObjectPattern, term: Term, bind: Binder): void {
  const taken: string[] = [];
  for (const property of properties) {
    if (property.type === "Property") {
      const key = propertyKey(lowering, property);
      taken.push(fieldName(lowering, key));
      const hasDefault = property.value.type === "AssignmentPattern";
      destructure(lowering, property.value, member(lowering, term, key, hasDefault), bind);
    } else {
      const rest = new Fields("this object", Object.fromEntries(entriesOf(lowering, term, taken)));
      bind(property.argument, adopt(lowering, rest, lowering.keyOf(property)));
    }
  }
}

/** What `...term` gives in an object. */
export function entriesOf(lowering: Lowering, term: Term, except: readonly string[] = []): [string, Term][] {
  if (!isContainer(term)) throw lowering.error(`Only an object can be spread here, but ${lowering.identify(term)}.`);
  return namesOf(term)
    .filter((name) => !except.includes(name))
    .map((name) => [name, itemsOf(term)[name]]);
}

export function placeOf(lowering: Lowering, node: AnyNode): Place {
  if (node.type === "Identifier") {
    const binding = lookUp(lowering, node);
    if ("term" in binding) throw lowering.error(`\`${node.name}\` cannot be assigned to. Declare it with \`let\`.`);
    return binding;
  }
  if (node.type !== "MemberExpression") throw unsupported(lowering, node);
  const { object } = node;
  if (object.type !== "MemberExpression")
    return memberPlace(lowering, evaluate(lowering, object), propertyKey(lowering, node));
  const owner = evaluate(lowering, object.object);
  const inner = member(lowering, owner, propertyKey(lowering, object));
  if (owner instanceof ArrayTerm && inner instanceof Fields) {
    throw lowering.error(`An element of \`${owner.name}\` is stored whole. Assign \`{ re, im }\` to it.`);
  }
  return memberPlace(lowering, inner, propertyKey(lowering, node));
}

export function assign(lowering: Lowering, { left, right, operator }: AssignmentExpression): Term {
  if (left.type === "ArrayPattern" || left.type === "ObjectPattern") {
    const term = evaluate(lowering, right);
    destructure(lowering, left, term, (target, item) => placeOf(lowering, target).set(item));
    return term;
  }
  const place = placeOf(lowering, left);
  const set = (term: Term): Term => {
    place.set(term);
    return term;
  };
  const combine = operator.slice(0, -1);
  if (!combine) return set(evaluate(lowering, right));
  const before = lowering.mention(left, place.get());
  if (["&&", "||", "??"].includes(combine))
    return logical(lowering, combine, before, () => set(evaluate(lowering, right)));
  return set(binary(lowering, combine, before, evaluate(lowering, right)));
}

export function update(lowering: Lowering, { argument, operator, prefix }: UpdateExpression): Term {
  const place = placeOf(lowering, argument);
  const before = lowering.mention(argument, place.get());
  const after = binary(lowering, operator[0], before, 1);
  place.set(after);
  return prefix ? after : before;
}
