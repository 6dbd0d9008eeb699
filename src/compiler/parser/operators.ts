/**
 * Expressions with operators, from the loosest to the tightest. `stopsAtIn` is for the head of a `for`, where `in` is not
 * an operator.
 */
import type {
  AssignmentOperator,
  BinaryOperator,
  Expression,
  LogicalOperator,
  SpreadElement,
  UnaryOperator,
  UpdateOperator,
} from "acorn";
import type { Cursor } from "./cursor.js";
import { parseArrowAfter, parseBareAsyncArrow, startsBareAsyncArrow } from "./functions.js";
import { parseAccesses } from "./operands.js";
import { toPattern } from "./patterns.js";

const LOGICAL_LEVELS = ["?? ||", "&&"];
const BINARY_LEVELS = ["|", "^", "&", "== != === !==", "< > <= >= in instanceof", "<< >> >>>", "+ -", "* / %", "**"];
const PRECEDENCE = new Map<string, number>(
  [...LOGICAL_LEVELS, ...BINARY_LEVELS].flatMap((level, at) => level.split(" ").map((operator) => [operator, at + 1])),
);
const ASSIGNMENT_OPERATORS = new Set("= += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??=".split(" "));
const UNARY_OPERATORS = new Set("! ~ + - typeof void delete".split(" "));
const AFTER_BARE_YIELD = new Set(") ] , : in".split(" "));

export function parseExpression(cursor: Cursor, stopsAtIn = false): Expression {
  const { start } = cursor;
  const expressions = [parseAssignment(cursor, stopsAtIn)];
  while (cursor.accept(",")) expressions.push(parseAssignment(cursor, stopsAtIn));
  return expressions.length > 1 ? cursor.node("SequenceExpression", start, { expressions }) : expressions[0];
}

export function parseSpreadable(cursor: Cursor): Expression | SpreadElement {
  const { start } = cursor;
  if (!cursor.accept("...")) return parseAssignment(cursor);
  return cursor.node("SpreadElement", start, { argument: parseAssignment(cursor) });
}

export function parseAssignment(cursor: Cursor, stopsAtIn = false): Expression {
  const { start } = cursor;
  if (cursor.enclosing.generator && cursor.accept("yield")) {
    const isBare = cursor.atStatementEnd() || AFTER_BARE_YIELD.has(cursor.token.text);
    const delegate = !isBare && cursor.accept("*");
    const argument = isBare ? null : parseAssignment(cursor, stopsAtIn);
    return cursor.node("YieldExpression", start, { delegate, argument });
  }
  if (startsBareAsyncArrow(cursor)) return parseBareAsyncArrow(cursor, stopsAtIn);
  const left = parseBinary(cursor, 0, stopsAtIn);
  if (cursor.is("=>")) return parseArrowAfter(cursor, start, left, stopsAtIn);
  if (cursor.accept("?")) {
    const consequent = parseAssignment(cursor);
    cursor.expect(":");
    const alternate = parseAssignment(cursor, stopsAtIn);
    return cursor.node("ConditionalExpression", start, { test: left, consequent, alternate });
  }
  if (!ASSIGNMENT_OPERATORS.has(cursor.token.text)) return left;
  const operator = cursor.take() as AssignmentOperator;
  const right = parseAssignment(cursor, stopsAtIn);
  return cursor.node("AssignmentExpression", start, { operator, left: toPattern(left), right });
}

/** Takes the operators whose precedence is above `floor`. */
function parseBinary(cursor: Cursor, floor: number, stopsAtIn: boolean): Expression {
  const { start } = cursor;
  let left = parseUnary(cursor);
  for (;;) {
    const precedence = PRECEDENCE.get(cursor.token.text) ?? 0;
    if (precedence <= floor || (stopsAtIn && cursor.is("in"))) return left;
    const operator = cursor.take();
    // Only powers group from the right.
    const right = parseBinary(cursor, operator === "**" ? precedence - 1 : precedence, stopsAtIn);
    left =
      precedence <= LOGICAL_LEVELS.length
        ? cursor.node("LogicalExpression", start, { left, operator: operator as LogicalOperator, right })
        : cursor.node("BinaryExpression", start, { left, operator: operator as BinaryOperator, right });
  }
}

function parseUnary(cursor: Cursor): Expression {
  const { start } = cursor;
  if (cursor.enclosing.async && cursor.accept("await")) {
    return cursor.node("AwaitExpression", start, { argument: parseUnary(cursor) });
  }
  if (UNARY_OPERATORS.has(cursor.token.text)) {
    const operator = cursor.take() as UnaryOperator;
    return cursor.node("UnaryExpression", start, { operator, prefix: true, argument: parseUnary(cursor) });
  }
  if (atUpdateOperator(cursor)) {
    const operator = cursor.take() as UpdateOperator;
    return cursor.node("UpdateExpression", start, { operator, prefix: true, argument: parseUnary(cursor) });
  }
  const argument = parseAccesses(cursor);
  if (!atUpdateOperator(cursor) || cursor.token.startsLine) return argument;
  return cursor.node("UpdateExpression", start, { operator: cursor.take() as UpdateOperator, prefix: false, argument });
}

function atUpdateOperator(cursor: Cursor): boolean {
  return cursor.is("++") || cursor.is("--");
}
