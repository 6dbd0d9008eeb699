/**
 * Lists and objects. They exist only at compile time, and an item that is assigned to becomes a variable. One whose
 * items may change is a real array, or has real entries, with a getter for each, so its readers need not know.
 */
import { FOREIGN, type Identities } from "./aliasing.js";
import { requireBelow } from "./arrays.js";
import type { Lowering } from "./lowering.js";
import type { Place } from "./scope.js";
import { type Container, describeTerm, Fields, isContainer, isScalar, isTuple, type Term, Typed } from "./terms.js";
import { commonKind, inCommonType, isWeak, toAlternative, toIndex } from "./typing.js";
import { declareVariable } from "./variables.js";

export interface Access {
  /** What it is, or after a run-time index all that it may be. */
  readonly identities: Identities;
  set(name: string, term: Term): void;
}

/** Each item costs a comparison on every look-up. */
const MOST_CHOICES = 4096;

const COPY = "as in `[...list]` or `{ ...object }`";
const FOREIGN_WRITE = `Constants, arguments and the lists that \`k\` and arrays hold cannot be changed. Change a copy, ${COPY}.`;
const STALE_READ = `This list or object was assigned or chosen at run time, which copies it, and then changed under its other name. Assign a copy yourself, ${COPY}.`;

export function itemsOf(container: Container): Readonly<Record<string, Term>> {
  return (isTuple(container) ? container : container.entries) as Record<string, Term>;
}

export function namesOf(container: Container): string[] {
  return Object.keys(itemsOf(container));
}

/** A list or object with the same places as `model`. */
export function shapedLike(model: Container, itemAt: (name: string) => Term): Container {
  const names = namesOf(model);
  if (isTuple(model)) return names.map(itemAt);
  return new Fields(model.description, Object.fromEntries(names.map((name) => [name, itemAt(name)])));
}

export function hasShapeOf(model: Container, term: Term): term is Container {
  if (isTuple(model)) return isTuple(term) && term.length === model.length;
  return term instanceof Fields && String(namesOf(term).sort()) === String(namesOf(model).sort());
}

export function describeShape(term: Term): string {
  return term instanceof Fields ? `an object { ${namesOf(term).join(", ")} }` : describeTerm(term);
}

export function identitiesOf(lowering: Lowering, container: Container): Identities {
  return lowering.containers.get(container)?.identities ?? FOREIGN;
}

/** A list or object like `model` that goes to its places on every use. */
export function overPlaces(
  lowering: Lowering,
  model: Container,
  identities: Identities,
  placeAt: (name: string) => Place,
): Container {
  const container = shapedLike(model, () => undefined);
  const items = itemsOf(container);
  for (const name of namesOf(model)) Object.defineProperty(items, name, { get: () => placeAt(name).get() });
  lowering.containers.set(container, { identities, set: (name, term) => placeAt(name).set(term) });
  return container;
}

/** A place whose uses count as uses of the list or object that it is part of. */
export function watched(lowering: Lowering, identity: Identities, place: Place): Place {
  const { aliasing } = lowering;
  if (!aliasing) return place;
  return {
    get: () => {
      const error = lowering.errorLater();
      aliasing.read(identity, () => error(STALE_READ));
      return place.get();
    },
    set: (term) => {
      const error = lowering.errorLater();
      place.set(term);
      aliasing.write(identity, () => error(FOREIGN_WRITE));
    },
  };
}

export function newIdentity({ aliasing }: Lowering, copyOf: Identities = 0n): Identities {
  const identity = aliasing?.newIdentity() ?? 0n;
  aliasing?.fill(identity, copyOf);
  return identity;
}

/** Makes a new list or object the kernel's own, to change if it likes. `key` identifies it in the next round. */
export function adopt(
  lowering: Lowering,
  fresh: Container,
  key = lowering.keyOf(lowering.node),
  identity = newIdentity(lowering),
): Container {
  const { changedItems } = lowering.inference;
  const noteChange = (name: string): void => lowering.learn(changedItems, `${key}.${name}`);
  if (!lowering.aliasing) {
    lowering.containers.set(fresh, { identities: identity, set: noteChange });
    return fresh;
  }
  const places = new Map<string, Place>();
  for (const [name, item] of Object.entries(itemsOf(fresh))) {
    const place = changedItems.has(`${key}.${name}`)
      ? declareVariable(lowering, `${key}.${name}`, isTuple(fresh) ? `Item ${name}` : `The field \`${name}\``, item)
      : { get: () => item, set: () => noteChange(name) };
    places.set(name, watched(lowering, identity, place));
  }
  return overPlaces(lowering, fresh, identity, (name) => places.get(name) as Place);
}

/** As `adopt`, for any term and for the new lists and objects inside it. */
export function adoptAll(lowering: Lowering, term: Term, key?: string): Term {
  if (!isContainer(term) || lowering.containers.has(term)) return term;
  const own = key ?? lowering.keyOf(lowering.node);
  const items = itemsOf(term);
  const isFlat = !Object.values(items).some(isContainer);
  return adopt(
    lowering,
    isFlat ? term : shapedLike(term, (name) => adoptAll(lowering, items[name], `${own}.${name}`)),
    own,
  );
}

export function namedItem(lowering: Lowering, container: Container, name: string): Place {
  return {
    get: () => itemsOf(container)[name],
    set: (term) => {
      const access = lowering.containers.get(container);
      if (!access) throw lowering.error(FOREIGN_WRITE);
      access.set(name, term);
    },
  };
}

/** The item of a list at an index that may be known only at run time. */
export function listItem(lowering: Lowering, list: readonly Term[], key: Term): Place {
  const { ir } = lowering;
  const missing = (at: unknown): string => `A list of ${list.length} has no item ${at}.`;
  if (typeof key === "number" || typeof key === "string" || list.length === 0) {
    if (key === "length" || !Object.hasOwn(list, String(key))) {
      throw lowering.error(
        `${missing(typeof key === "object" ? "at all" : key)} Its length is fixed where it is made.`,
      );
    }
    return namedItem(lowering, list, String(key));
  }
  const index = toIndex(lowering, key);
  if (list.length > MOST_CHOICES && index.op !== "constant") {
    throw lowering.error(
      `An index that is known only at run time can choose among ${MOST_CHOICES} items, but this list has ${list.length}. Pass it as a device array.`,
    );
  }
  requireBelow(lowering, index, ir.int(list.length), missing);
  const places = namesOf(list).map((name) => namedItem(lowering, list, name));

  const oneOf = (choices: readonly Place[]): Place => ({
    get: () => select(choices.map((choice) => choice.get())),
    set: (term) => {
      if (isContainer(term)) return setExactlyOne(choices, 0, choices.length, term);
      for (const [at, choice] of choices.entries()) ir.if(ir.op("eq", index, ir.int(at)), () => choice.set(term));
    },
  });
  // After a row of separate branches, it would seem that several items might have been given the same list.
  const setExactlyOne = (choices: readonly Place[], begin: number, end: number, term: Term): void => {
    const middle = (begin + end) >> 1;
    const among = (from: number, to: number) => (): void => setExactlyOne(choices, from, to, term);
    if (middle === begin) choices[begin].set(term);
    else ir.if(ir.op("lt", index, ir.int(middle)), among(begin, middle), among(middle, end));
  };
  const select = (items: readonly Term[]): Term => {
    const [first] = items;
    if (items.every((item) => Object.is(item, first))) return first;
    if (items.every(isScalar)) {
      const kind = commonKind(lowering, items);
      return inCommonType(
        lowering,
        isWeak(kind) ? items : items.map((item) => new Typed(toAlternative(lowering, item, kind))),
        (...values) => values.reduce((rest, value, at) => ir.op("select", ir.op("eq", index, ir.int(at)), value, rest)),
        kind,
      );
    }
    if (!isContainer(first) || !items.every((item) => hasShapeOf(first, item))) {
      throw lowering.error(
        "This index must be known at compile time, since the items are not all numbers, or lists or objects of one shape. Loop with k.unroll().",
      );
    }
    const identities = items.reduce((all, item) => all | identitiesOf(lowering, item), 0n);
    return overPlaces(lowering, first, identities, (name) =>
      oneOf(items.map((item) => namedItem(lowering, item, name))),
    );
  };
  return index.op === "constant" ? places[Number(index.value)] : oneOf(places);
}
