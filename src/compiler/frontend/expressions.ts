import type {
  AnyNode,
  AssignmentProperty,
  BinaryExpression,
  CallExpression,
  Identifier,
  MemberExpression,
  ObjectExpression,
  Property,
  TemplateLiteral,
  UnaryExpression,
} from "acorn";
import { assign, entriesOf, update } from "./assignments.js";
import { choose, logical, truthOf } from "./branches.js";
import { callClosure } from "./calls.js";
import { adopt, adoptAll } from "./containers.js";
import { ListMethod } from "./list-methods.js";
import type { Lowering } from "./lowering.js";
import { fieldName, member } from "./members.js";
import { binary, unary } from "./operators.js";
import { capturedName, unsupported } from "./refusals.js";
import type { Binding } from "./scope.js";
import { Closure, Fields, Intrinsic, isScalar, isStatic, isTuple, type Term, type Typed } from "./terms.js";
import { isConsoleCall, isCoverageCounter, isNameKeeper } from "./tooling.js";
import { kindOf } from "./typing.js";
import { requireSet } from "./variables.js";

/** What is done with a value: it is dropped, or the code is ready for it to be missing. */
type Use = "effect" | "optional";

/** What the rest of an optional chain gives once a link is missing. */
const CUT_SHORT = new Fields("undefined", {});

export function evaluate(lowering: Lowering, node: AnyNode, use?: Use): Term {
  const outer = lowering.node;
  lowering.node = node;
  const term = evaluateByType(lowering, node, use);
  lowering.node = outer;
  return term;
}

function evaluateByType(lowering: Lowering, node: AnyNode, use: Use | undefined): Term {
  switch (node.type) {
    case "Literal":
      if (node.value instanceof RegExp) throw unsupported(lowering, node);
      return node.value;
    case "TemplateLiteral":
      return evaluateTemplate(lowering, node);
    case "Identifier": {
      const binding = lookUp(lowering, node);
      return lowering.mention(node, "term" in binding ? binding.term : binding.get());
    }
    case "ArrayExpression":
      return adopt(lowering, evaluateList(lowering, node.elements));
    case "ObjectExpression":
      return adopt(lowering, evaluateObject(lowering, node));
    case "MemberExpression": {
      const object = evaluateLink(lowering, node.object, node.optional);
      if (object === CUT_SHORT) return object;
      return lowering.mention(node, member(lowering, object, propertyKey(lowering, node), use === "optional"));
    }
    case "ChainExpression": {
      const term = evaluate(lowering, node.expression, use);
      return term === CUT_SHORT ? undefined : term;
    }
    case "UnaryExpression":
      return evaluateUnary(lowering, node);
    case "BinaryExpression":
      return evaluateBinary(lowering, node);
    case "LogicalExpression": {
      const left = evaluate(lowering, node.left, node.operator === "??" ? "optional" : undefined);
      return logical(lowering, node.operator, left, () => evaluate(lowering, node.right, use));
    }
    case "ConditionalExpression":
      return choose(
        lowering,
        evaluate(lowering, node.test),
        () => evaluate(lowering, node.consequent),
        () => evaluate(lowering, node.alternate),
      );
    case "SequenceExpression":
      for (const expression of node.expressions.slice(0, -1)) evaluateForEffect(lowering, expression);
      return evaluate(lowering, node.expressions[node.expressions.length - 1], use);
    case "AssignmentExpression":
      return assign(lowering, node);
    case "UpdateExpression":
      return isCoverageCounter(lowering.scope, node) ? undefined : update(lowering, node);
    case "CallExpression":
      return call(lowering, node, use === "effect");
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
  } else if (node.type === "UnaryExpression" && node.operator === "!") {
    evaluateForEffect(lowering, node.argument);
  } else {
    evaluate(lowering, node, "effect");
  }
}

/** Evaluates an expression of which only the truth matters. */
export function evaluateTest(lowering: Lowering, node: AnyNode): boolean | Typed {
  const outer = lowering.node;
  lowering.node = node;
  const term =
    node.type === "LogicalExpression" && node.operator !== "??"
      ? logical(lowering, node.operator, evaluateTest(lowering, node.left), () => evaluateTest(lowering, node.right))
      : evaluate(lowering, node);
  const truth = truthOf(lowering, term);
  lowering.node = outer;
  return truth;
}

export function lookUp(lowering: Lowering, node: Identifier): Binding {
  const binding = lowering.scope.find(node.name);
  if (binding) return binding;
  throw node.name === "arguments" ? unsupported(lowering, node, node.name) : capturedName(lowering, node.name);
}

function evaluateTemplate(lowering: Lowering, node: TemplateLiteral): string {
  const parts = node.expressions.map((expression) => evaluate(lowering, expression));
  if (!parts.every(isStatic)) throw unsupported(lowering, node);
  return node.quasis.map(({ value, tail }, at) => `${value.cooked}${tail ? "" : parts[at]}`).join("");
}

function evaluateUnary(lowering: Lowering, node: UnaryExpression): Term {
  const { operator, argument } = node;
  if (operator === "void") return evaluateForEffect(lowering, argument);
  if (operator === "delete") throw unsupported(lowering, node, operator);
  if (operator === "!") return unary(lowering, operator, evaluateTest(lowering, argument));
  if (operator !== "typeof") return unary(lowering, operator, evaluate(lowering, argument));
  const term = requireSet(lowering, evaluate(lowering, argument, "optional"));
  if (isStatic(term)) return typeof term;
  if (isScalar(term)) return kindOf(lowering, term) === "bool" ? "boolean" : "number";
  return term instanceof Closure || term instanceof Intrinsic ? "function" : "object";
}

function isNullish(node: AnyNode): boolean {
  if (node.type === "Identifier") return node.name === "undefined";
  return node.type === "Literal" ? node.value === null : node.type === "UnaryExpression" && node.operator === "void";
}

function evaluateBinary(lowering: Lowering, node: BinaryExpression): Term {
  const { operator, left, right } = node;
  if (operator === "in" || operator === "instanceof") throw unsupported(lowering, node, operator);
  if (!isNullish(left) && !isNullish(right)) {
    return binary(lowering, operator, evaluate(lowering, left), evaluate(lowering, right));
  }
  const [a, b] = [left, right].map((side) => requireSet(lowering, evaluate(lowering, side, "optional")));
  return binary(lowering, operator, a, b);
}

function evaluateList(lowering: Lowering, nodes: readonly (AnyNode | null)[]): Term[] {
  const terms: Term[] = [];
  for (const node of nodes) {
    if (node?.type === "SpreadElement") {
      const items = evaluate(lowering, node.argument);
      if (!isTuple(items)) throw lowering.error(`Only a list can be spread, but ${lowering.identify(items)}.`);
      for (const item of items) terms.push(item);
    } else {
      terms.push(node ? evaluate(lowering, node) : undefined);
    }
  }
  return terms;
}

function evaluateObject(lowering: Lowering, node: ObjectExpression): Fields {
  const entries = node.properties.flatMap((property): [string, Term][] => {
    if (property.type === "SpreadElement") {
      // As in `...(isWanted && { field })`.
      return entriesOf(lowering, evaluate(lowering, property.argument) || []);
    }
    if (property.kind !== "init") throw unsupported(lowering, property);
    return [[fieldName(lowering, propertyKey(lowering, property)), evaluate(lowering, property.value)]];
  });
  return new Fields("this object", Object.fromEntries(entries));
}

function isPlainIndex(node: AnyNode): boolean {
  if (node.type === "BinaryExpression") return isPlainIndex(node.left) && isPlainIndex(node.right);
  if (node.type === "MemberExpression") return isPlainIndex(node.object) && isPlainIndex(node.property);
  return node.type === "Identifier" || node.type === "Literal";
}

export function propertyKey(lowering: Lowering, node: MemberExpression | Property | AssignmentProperty): Term {
  const key = node.type === "Property" ? node.key : node.property;
  // Minifiers leave commas in an index too, but only after something that has an effect.
  if (key.type === "SequenceExpression" && isPlainIndex(key.expressions[0])) {
    throw lowering.error("A comma in an index drops all but the last value. Use `get(y, x)` and `set(y, x, value)`.");
  }
  return !node.computed && key.type === "Identifier" ? key.name : evaluate(lowering, key);
}

/** What stands before `.`, `[` or `(`, or with `isOptional` before `?.`. */
function evaluateLink(lowering: Lowering, node: AnyNode, isOptional: boolean): Term {
  if (!isOptional) return evaluate(lowering, node);
  return requireSet(lowering, evaluate(lowering, node, "optional")) ?? CUT_SHORT;
}

function call(lowering: Lowering, node: CallExpression, isForEffect: boolean): Term {
  if (isConsoleCall(lowering.scope, node)) return undefined;
  if (isNameKeeper(lowering.scope, node, isForEffect)) return evaluate(lowering, node.arguments[0]);
  const callee = evaluateLink(lowering, node.callee, node.optional);
  if (callee === CUT_SHORT) return callee;
  const args = evaluateList(lowering, node.arguments);
  if (callee instanceof Intrinsic && args.length > callee.mostArguments) {
    const subject = lowering.nameOf(callee) ?? "This";
    throw lowering.error(
      `${subject} takes at most ${callee.mostArguments} arguments, but is given ${args.length}. ${callee.remedy}`,
    );
  }
  return invoke(lowering, callee, args, isForEffect);
}

export function invoke(lowering: Lowering, callee: Term, args: Term[], isForEffect = false): Term {
  if (callee instanceof Closure)
    return callClosure(lowering, callee, callee.isHelper ? [lowering.k, ...args] : args, isForEffect);
  if (!(callee instanceof Intrinsic)) {
    throw lowering.error(`Only functions can be called, but ${lowering.identify(callee)}.`);
  }
  const result = callee.call(...args);
  return callee instanceof ListMethod || args.includes(result) ? result : adoptAll(lowering, result);
}
