/** The members of objects and classes. */
import type { Class, ClassBody, Expression, Node, Property, SpreadElement } from "acorn";
import { type Cursor, type FunctionKind, PLAIN_FUNCTION } from "./cursor.js";
import { parseMethod } from "./functions.js";
import { parseIdentifier, parseMemberName, parseNumber, parseString } from "./literals.js";
import { parseAccesses } from "./operands.js";
import { parseAssignment, parseSpreadable } from "./operators.js";
import { parseBlock } from "./statements.js";

/** All that comes before a member's parameters or value. */
interface MemberHead {
  readonly functionKind: FunctionKind;
  readonly accessor: "get" | "set" | undefined;
  readonly computed: boolean;
  readonly key: Expression;
}

/** Each of these words is a modifier only if a key follows. Otherwise it is the key. */
function acceptModifier(cursor: Cursor, word: "static" | "async" | "get" | "set"): boolean {
  if (!cursor.is(word)) return false;
  const { kind, text, startsLine } = cursor.peek();
  if (word === "async" && startsLine) return false;
  const allowsGenerator = word === "static" || word === "async";
  return (kind !== "punctuator" || text === "[" || (text === "*" && allowsGenerator)) && cursor.accept(word);
}

function parseMemberHead(cursor: Cursor): MemberHead {
  const functionKind = { async: acceptModifier(cursor, "async"), generator: cursor.accept("*") };
  const accessor = (["get", "set"] as const).find((word) => acceptModifier(cursor, word));
  const computed = cursor.accept("[");
  const key = computed ? parseAssignment(cursor) : parseKey(cursor);
  if (computed) cursor.expect("]");
  return { functionKind, accessor, computed, key };
}

/** Objects get private keys too, so that the text of a private method can be parsed inside one. */
function parseKey(cursor: Cursor): Expression {
  if (cursor.token.kind === "number") return parseNumber(cursor);
  return cursor.token.kind === "string" ? parseString(cursor) : (parseMemberName(cursor) as Expression);
}

export function parseProperty(cursor: Cursor): Property | SpreadElement {
  if (cursor.is("...")) return parseSpreadable(cursor) as SpreadElement;
  const { start } = cursor;
  const { functionKind, accessor, computed, key } = parseMemberHead(cursor);
  const isFunction = cursor.is("(");
  const shorthand = !isFunction && !cursor.accept(":");
  let value: Expression;
  if (isFunction) value = parseMethod(cursor, functionKind);
  else if (shorthand) value = parseShorthandValue(cursor, key);
  else value = parseAssignment(cursor);
  const method = isFunction && !accessor;
  return cursor.node("Property", start, {
    method,
    shorthand,
    computed,
    key,
    value,
    kind: accessor ?? "init",
  }) as Property;
}

/** A default, as in `{ x = 1 }`, is left as an assignment for when the object becomes a pattern. */
function parseShorthandValue(cursor: Cursor, key: Expression): Expression {
  if (key.type !== "Identifier") return cursor.fail();
  const left = { ...key };
  if (!cursor.accept("=")) return left;
  return cursor.node("AssignmentExpression", key.start, { operator: "=", left, right: parseAssignment(cursor) });
}

export function parseClass(cursor: Cursor): Omit<Class, keyof Node> {
  cursor.expect("class");
  const id = cursor.is("{") || cursor.is("extends") ? null : parseIdentifier(cursor);
  const superClass = cursor.accept("extends") ? parseAccesses(cursor) : null;
  const { start } = cursor;
  const members = cursor.braced(() => (cursor.accept(";") ? [] : [parseClassMember(cursor)]));
  return { id, superClass, body: cursor.node("ClassBody", start, { body: members.flat() }) };
}

function parseClassMember(cursor: Cursor): ClassBody["body"][number] {
  const { start } = cursor;
  if (cursor.is("static") && cursor.peek().text === "{") {
    cursor.take();
    return cursor.node("StaticBlock", start, { body: cursor.inside(PLAIN_FUNCTION, parseBlock).body });
  }
  const isStatic = acceptModifier(cursor, "static");
  const { functionKind, accessor, computed, key } = parseMemberHead(cursor);
  if (cursor.is("(")) {
    const name = key.type === "Identifier" ? key.name : key.type === "Literal" && key.value;
    const kind = accessor ?? (name === "constructor" && !isStatic && !computed ? "constructor" : "method");
    const value = parseMethod(cursor, functionKind);
    return cursor.node("MethodDefinition", start, { static: isStatic, computed, key, kind, value });
  }
  const value = cursor.accept("=") ? cursor.inside(PLAIN_FUNCTION, parseAssignment) : null;
  cursor.endStatement();
  return cursor.node("PropertyDefinition", start, { static: isStatic, computed, key, value });
}
