/**
 * Parses JavaScript that an engine has already accepted, into the tree that acorn gives. Parsers on npm are several times
 * as large, because they also validate. This one throws where it cannot go on, but lets many invalid programs pass.
 */
import type { Expression } from "acorn";
import { Cursor } from "./cursor.js";
import { parseExpression } from "./operators.js";

/** `source` must be one expression, and nothing else. */
export function parseSource(source: string): Expression {
  const cursor = new Cursor(source);
  const expression = parseExpression(cursor);
  if (cursor.token.kind !== "end") cursor.fail();
  return expression;
}
