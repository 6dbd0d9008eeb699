/** Expressions and functions that give one of several results. */
import type { Statement } from "../ir.js";
import { adopt, describeShape, hasShapeOf, identitiesOf, itemsOf, namesOf, shapedLike } from "./containers.js";
import type { Lowering, Outcome } from "./lowering.js";
import { Closure, isContainer, isScalar, type Term, Typed, Weak } from "./terms.js";
import { commonKind, inCommonType, isWeak, kindOf, settle, toAlternative, toCondition } from "./typing.js";
import { readNumber, requireSet, widenVariable } from "./variables.js";

export function truthOf(lowering: Lowering, term: Term): boolean | Typed {
  if (!(term instanceof Typed || term instanceof Weak)) return Boolean(requireSet(lowering, term));
  const condition = toCondition(lowering, term);
  return condition.op === "constant" ? Boolean(condition.value) : new Typed(condition);
}

export function logical(lowering: Lowering, operator: string, left: Term, right: () => Term): Term {
  if (operator === "??") return requireSet(lowering, left) ?? right();
  const isTruth = left instanceof Typed && left.value.type === "bool";
  const decided = (): Term => (isTruth ? operator === "||" : left);
  return operator === "&&" ? choose(lowering, left, right, decided) : choose(lowering, left, decided, right);
}

export function choose(lowering: Lowering, test: Term, whenTrue: () => Term, whenFalse: () => Term): Term {
  const { ir } = lowering;
  const truth = truthOf(lowering, test);
  if (typeof truth === "boolean") return truth ? whenTrue() : whenFalse();

  const [yes, no] = [whenTrue, whenFalse].map((branch): Outcome => {
    let term: Term;
    const body: Statement[] = ir.capture(() => {
      term = branch();
    });
    return { body, term };
  });
  const terms = [yes.term, no.term];
  const staysWeak =
    terms.every((term) => typeof term === "number" || term instanceof Weak) && isWeak(commonKind(lowering, terms));
  if (staysWeak && yes.body.length + no.body.length === 0) {
    return inCommonType(lowering, terms, (a, b) => ir.op("select", truth.value, a, b));
  }
  const result = mergeOutcomes(lowering, [yes, no]);
  ir.append({ op: "if", args: [truth.value], whenTrue: yes.body, whenFalse: no.body });
  return result();
}

/**
 * Joins the results of several ways through the code. Call it before appending the statement that holds them, and
 * call what it returns afterwards.
 */
export function mergeOutcomes(
  lowering: Lowering,
  outcomes: readonly Outcome[],
  key = lowering.keyOf(lowering.node),
): () => Term {
  const { ir, aliasing } = lowering;
  const terms = outcomes.map(({ term }) => term);
  const [first] = terms;

  // Even a single list or object is taken apart, since its numbers are not visible outside their branch.
  if (isContainer(first) && terms.every((term) => hasShapeOf(first, term))) {
    const identity = aliasing?.newIdentity() ?? 0n;
    const snapshots = outcomes.map(({ body }, way) => {
      let items: Record<string, Term> = {};
      const read = (): void => {
        items = { ...itemsOf(terms[way]) };
        aliasing?.fill(identity, identitiesOf(lowering, terms[way]));
      };
      body.push(...ir.capture(read));
      return items;
    });
    const parts: Record<string, () => Term> = {};
    for (const name of namesOf(first)) {
      const ways = outcomes.map(({ body }, way) => ({ body, term: snapshots[way][name] }));
      parts[name] = mergeOutcomes(lowering, ways, `${key}.${name}`);
    }
    return () =>
      adopt(
        lowering,
        shapedLike(first, (name) => parts[name]()),
        `${key}=`,
        identity,
      );
  }
  // What an inner function sees may not be at hand after the branch either.
  const isLocal = first instanceof Typed || first instanceof Weak || (first instanceof Closure && !first.isHelper);
  if (!isLocal && terms.every((term) => Object.is(term, first))) return () => first;
  if (!terms.every(isScalar)) {
    const kinds = [...new Set(terms.map(describeShape))].join(" and ");
    throw lowering.error(
      `Only numbers, or lists or objects of one shape, can be chosen at run time, but this gives ${kinds}. Give the same kind of value on every way, or use each in a branch of its own.`,
    );
  }

  const kind = commonKind(lowering, terms);
  // A choice between number arguments gets its type as a variable that holds them does.
  const open = kind === "open" && terms.find((term) => kindOf(lowering, term) === "open");
  const type = settle(lowering, open ? widenVariable(lowering, key, open) : kind);
  const variable = ir.declare(ir.constant(type, 0));
  for (const { body, term } of outcomes)
    body.push(...ir.capture(() => ir.assign(variable, toAlternative(lowering, term, type))));
  return () => (open ? readNumber(lowering, key, variable) : new Typed(ir.read(variable)));
}
