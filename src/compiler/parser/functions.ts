import type {
  ArrowFunctionExpression,
  BlockStatement,
  Expression,
  FunctionDeclaration,
  FunctionExpression,
  Identifier,
  SpreadElement,
} from "acorn";
import type { Cursor, FunctionKind } from "./cursor.js";
import { parseIdentifier } from "./literals.js";
import { parseArguments } from "./operands.js";
import { parseAssignment } from "./operators.js";
import { toPattern } from "./patterns.js";
import { parseBlock } from "./statements.js";

interface FunctionNodes {
  FunctionDeclaration: FunctionDeclaration;
  FunctionExpression: FunctionExpression;
}

export function startsFunction(cursor: Cursor): boolean {
  if (!cursor.is("async")) return cursor.is("function");
  const next = cursor.peek();
  return next.text === "function" && !next.startsLine;
}

export function parseFunctionWithKeyword<Type extends keyof FunctionNodes>(
  cursor: Cursor,
  type: Type,
): FunctionNodes[Type] {
  const { start } = cursor;
  const async = cursor.accept("async");
  cursor.expect("function");
  const generator = cursor.accept("*");
  const id: Identifier | null = cursor.is("(") ? null : parseIdentifier(cursor);
  return { ...parseMethod(cursor, { async, generator }), type, start, id } as FunctionNodes[Type];
}

/** The parameters and the body, which is all that the node of a method's function spans. */
export function parseMethod(cursor: Cursor, kind: FunctionKind): FunctionExpression {
  const { start } = cursor;
  return cursor.inside(kind, () => {
    const params = parseArguments(cursor).map(toPattern);
    const body = parseBody(cursor);
    return cursor.node("FunctionExpression", start, { id: null, expression: false, ...kind, params, body });
  });
}

/** `async x => ...` is the one arrow whose head does not look like an expression. */
export function startsBareAsyncArrow(cursor: Cursor): boolean {
  if (!cursor.is("async")) return false;
  const next = cursor.peek();
  return next.kind === "name" && !next.startsLine && cursor.peek(next).text === "=>";
}

export function parseBareAsyncArrow(cursor: Cursor, stopsAtIn: boolean): ArrowFunctionExpression {
  const { start } = cursor;
  cursor.take();
  return parseArrow(cursor, start, true, [parseIdentifier(cursor)], stopsAtIn);
}

/** `head` is what stands before the `=>`, parsed as a name, a sequence or a call of `async`. */
export function parseArrowAfter(
  cursor: Cursor,
  start: number,
  head: Expression,
  stopsAtIn: boolean,
): ArrowFunctionExpression {
  if (head.type === "CallExpression") return parseArrow(cursor, start, true, head.arguments, stopsAtIn);
  return parseArrow(cursor, start, false, head.type === "SequenceExpression" ? head.expressions : [head], stopsAtIn);
}

function parseArrow(
  cursor: Cursor,
  start: number,
  async: boolean,
  parameters: readonly (Expression | SpreadElement)[],
  stopsAtIn: boolean,
): ArrowFunctionExpression {
  cursor.expect("=>");
  const kind = { generator: false, async };
  const expression = !cursor.is("{");
  const params = parameters.map(toPattern);
  const body = cursor.inside(kind, () => (expression ? parseAssignment(cursor, stopsAtIn) : parseBody(cursor)));
  return cursor.node("ArrowFunctionExpression", start, { id: null, expression, ...kind, params, body });
}

/** A block in which the strings that come first, such as "use strict", are marked as directives. */
function parseBody(cursor: Cursor): BlockStatement {
  const block = parseBlock(cursor);
  for (const statement of block.body) {
    if (statement.type !== "ExpressionStatement") break;
    const { expression, start } = statement;
    if (expression.type !== "Literal" || typeof expression.value !== "string" || expression.start !== start) break;
    statement.directive = expression.raw?.slice(1, -1);
  }
  return block;
}
