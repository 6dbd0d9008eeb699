import type {
  AnyNode,
  AssignmentExpression,
  CallExpression,
  Identifier,
  MemberExpression,
  ObjectExpression,
} from "acorn";
import type { Statement } from "../ir.js";
import { arrayMembers } from "./array-terms.js";
import { load, locateFlat, store } from "./arrays.js";
import type { Lowering, Outcome } from "./lowering.js";
import { binary, unary } from "./operators.js";
import type { Binding } from "./scope.js";
import { callClosure, destructure } from "./statements.js";
import {
  ArrayTerm,
  Closure,
  describeTerm,
  Fields,
  Getter,
  Intrinsic,
  isStatic,
  isTuple,
  type Term,
  Typed,
  Weak,
} from "./terms.js";
import {
  assignVariable,
  commonKind,
  inCommonType,
  isWeak,
  mergeOutcomes,
  readVariable,
  toCondition,
} from "./typing.js";

export function unsupported(lowering: Lowering, node: AnyNode): Error {
  lowering.node = node;
  const words = node.type.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
  return lowering.error(`Kernels do not support this syntax (${words}).`);
}

export function evaluate(lowering: Lowering, node: AnyNode, isForEffect = false): Term {
  const outer = lowering.node;
  lowering.node = node;
  const term = evaluateByType(lowering, node, isForEffect);
  lowering.node = outer;
  return term;
}

function evaluateByType(lowering: Lowering, node: AnyNode, isForEffect: boolean): Term {
  switch (node.type) {
    case "Literal":
      if (node.value instanceof RegExp) throw unsupported(lowering, node);
      return node.value;
    case "TemplateLiteral":
      if (node.expressions.length > 0) throw unsupported(lowering, node);
      return node.quasis[0].value.cooked;
    case "Identifier": {
      const binding = lookUp(lowering, node);
      return "term" in binding ? binding.term : readVariable(lowering, binding);
    }
    case "ArrayExpression":
      return evaluateList(lowering, node.elements);
    case "ObjectExpression":
      return evaluateObject(lowering, node);
    case "MemberExpression":
      return member(lowering, evaluate(lowering, node.object), keyOf(lowering, node));
    case "UnaryExpression":
      if (node.operator === "void") return evaluateForEffect(lowering, node.argument);
      return unary(lowering, node.operator, evaluate(lowering, node.argument));
    case "BinaryExpression":
      return binary(lowering, node.operator, evaluate(lowering, node.left), evaluate(lowering, node.right));
    case "LogicalExpression":
      return logical(lowering, node.operator, evaluate(lowering, node.left), () => evaluate(lowering, node.right));
    case "ConditionalExpression":
      return choose(
        lowering,
        evaluate(lowering, node.test),
        () => evaluate(lowering, node.consequent),
        () => evaluate(lowering, node.alternate),
      );
    case "SequenceExpression":
      for (const expression of node.expressions.slice(0, -1)) evaluateForEffect(lowering, expression);
      return evaluate(lowering, node.expressions[node.expressions.length - 1]);
    case "AssignmentExpression":
      return assign(lowering, node);
    case "UpdateExpression": {
      const place = placeOf(lowering, node.argument);
      const before = place.get();
      const after = binary(lowering, node.operator[0], before, 1);
      place.set(after);
      return node.prefix ? after : before;
    }
    case "CallExpression":
      return call(lowering, node, isForEffect);
    case "ArrowFunctionExpression":
    case "FunctionExpression":
      return new Closure(lowering.frame.source, node, lowering.scope, false);
    default:
      throw unsupported(lowering, node);
  }
}

/** Evaluates an expression whose value is dropped. Minifiers write whole `if` statements this way. */
export function evaluateForEffect(lowering: Lowering, node: AnyNode): undefined {
  const effect = (nested: AnyNode) => (): undefined => evaluateForEffect(lowering, nested);
  const nothing = (): undefined => undefined;
  if (node.type === "SequenceExpression") {
    for (const expression of node.expressions) evaluateForEffect(lowering, expression);
  } else if (node.type === "ConditionalExpression") {
    choose(lowering, evaluateTest(lowering, node.test), effect(node.consequent), effect(node.alternate));
  } else if (node.type === "LogicalExpression" && node.operator !== "??") {
    const [whenTrue, whenFalse] =
      node.operator === "&&" ? [effect(node.right), nothing] : [nothing, effect(node.right)];
    choose(lowering, evaluateTest(lowering, node.left), whenTrue, whenFalse);
  } else {
    evaluate(lowering, node, true);
  }
}

/** Evaluates an expression of which only the truth matters. */
export function evaluateTest(lowering: Lowering, node: AnyNode): boolean | Typed {
  const term =
    node.type === "LogicalExpression" && node.operator !== "??"
      ? logical(lowering, node.operator, evaluateTest(lowering, node.left), () => evaluateTest(lowering, node.right))
      : evaluate(lowering, node);
  return truthOf(lowering, term);
}

function truthOf(lowering: Lowering, term: Term): boolean | Typed {
  if (!(term instanceof Typed || term instanceof Weak)) return Boolean(term);
  const condition = toCondition(lowering, term);
  return condition.op === "constant" ? Boolean(condition.value) : new Typed(condition);
}

function lookUp(lowering: Lowering, { name }: Identifier): Binding {
  const binding = lowering.scope.find(name);
  if (binding) return binding;
  throw lowering.error(
    `\`${name}\` comes from outside the kernel, which cannot see it. Pass it as an argument, or under \`constants\` or \`helpers\` and use \`k.${name}\`.`,
  );
}

function evaluateList(lowering: Lowering, nodes: readonly (AnyNode | null)[]): Term[] {
  return nodes.flatMap((node) => {
    if (node?.type !== "SpreadElement") return [node ? evaluate(lowering, node) : undefined];
    const items = evaluate(lowering, node.argument);
    if (!isTuple(items)) throw lowering.error(`Only a list can be spread, but this is ${describeTerm(items)}.`);
    return items;
  });
}

function evaluateObject(lowering: Lowering, node: ObjectExpression): Fields {
  const entries = node.properties.map((property) => {
    if (property.type !== "Property" || property.computed || property.key.type !== "Identifier") {
      throw unsupported(lowering, property);
    }
    return [property.key.name, evaluate(lowering, property.value)];
  });
  return new Fields("this object", Object.fromEntries(entries));
}

function keyOf(lowering: Lowering, node: MemberExpression): Term {
  return node.computed ? evaluate(lowering, node.property) : (node.property as Identifier).name;
}

export function member(lowering: Lowering, object: Term, key: Term): Term {
  if (object instanceof ArrayTerm) {
    if (typeof key === "string") return member(lowering, arrayMembers(lowering, object), key);
    return load(lowering, object, locateFlat(lowering, object, key));
  }
  if (isTuple(object)) return tupleMember(lowering, object, key);
  if (!(object instanceof Fields) || typeof key !== "string") {
    throw lowering.error(`Only arrays, lists and objects can be indexed, but this is ${describeTerm(object)}.`);
  }
  if (!Object.hasOwn(object.entries, key)) throw lowering.error(`There is no \`${key}\` on ${object.description}.`);
  const entry = object.entries[key];
  return entry instanceof Getter ? entry.get() : entry;
}

function tupleMember(lowering: Lowering, items: readonly Term[], key: Term): Term {
  if (key === "length") return items.length;
  if (key === "map")
    return new Intrinsic((callee) => items.map((item, place) => invoke(lowering, callee, [item, place])));
  if (!isStatic(key)) {
    throw lowering.error("A list's index must be known at compile time. Loop with k.unroll(), or use k.local().");
  }
  if (typeof key !== "number" || !(key in items)) throw lowering.error(`A list of ${items.length} has no item ${key}.`);
  return items[key];
}

function call(lowering: Lowering, node: CallExpression, isForEffect: boolean): Term {
  // esbuild's keepNames wraps inner functions as `__name(function, "name")`, under any minified name.
  const [wrapped, name] = node.arguments;
  const isFree = node.callee.type === "Identifier" && !lowering.scope.find(node.callee.name);
  if (isFree && wrapped?.type.endsWith("FunctionExpression") && name?.type === "Literal")
    return evaluate(lowering, wrapped);
  return invoke(lowering, evaluate(lowering, node.callee), evaluateList(lowering, node.arguments), isForEffect);
}

function invoke(lowering: Lowering, callee: Term, args: Term[], isForEffect = false): Term {
  if (callee instanceof Intrinsic) return callee.call(...args);
  if (callee instanceof Closure)
    return callClosure(lowering, callee, callee.isHelper ? [lowering.k, ...args] : args, isForEffect);
  throw lowering.error(`Only functions can be called, but this is ${describeTerm(callee)}.`);
}

function logical(lowering: Lowering, operator: string, left: Term, right: () => Term): Term {
  if (operator === "??") return left ?? right();
  const isTruth = left instanceof Typed && left.value.type === "bool";
  const decided = (): Term => (isTruth ? operator === "||" : left);
  return operator === "&&" ? choose(lowering, left, right, decided) : choose(lowering, left, decided, right);
}

function choose(lowering: Lowering, test: Term, whenTrue: () => Term, whenFalse: () => Term): Term {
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

interface Place {
  get(): Term;
  set(term: Term): void;
}

function placeOf(lowering: Lowering, node: AnyNode): Place {
  if (node.type === "Identifier") {
    const binding = lookUp(lowering, node);
    if ("term" in binding) throw lowering.error(`\`${node.name}\` cannot be assigned to.`);
    return { get: () => readVariable(lowering, binding), set: (term) => assignVariable(lowering, binding, term) };
  }
  if (node.type !== "MemberExpression") throw unsupported(lowering, node);
  const array = evaluate(lowering, node.object);
  if (!(array instanceof ArrayTerm)) {
    throw lowering.error(
      `Only arrays' elements can be assigned to, but this is ${describeTerm(array)}. Use k.local().`,
    );
  }
  const index = locateFlat(lowering, array, keyOf(lowering, node));
  return { get: () => load(lowering, array, index), set: (term) => store(lowering, array, index, term) };
}

function assign(lowering: Lowering, { left, right, operator }: AssignmentExpression): Term {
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
  if (["&&", "||", "??"].includes(combine))
    return logical(lowering, combine, place.get(), () => set(evaluate(lowering, right)));
  return set(combine ? binary(lowering, combine, place.get(), evaluate(lowering, right)) : evaluate(lowering, right));
}
