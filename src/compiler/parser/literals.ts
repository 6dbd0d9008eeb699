/** Names, and values that are written out. */
import type { Expression, Identifier, Literal, PrivateIdentifier, TemplateElement, TemplateLiteral } from "acorn";
import type { Cursor } from "./cursor.js";
import { decodeEscapes, decodeTemplateText } from "./escapes.js";
import { parseExpression } from "./operators.js";

const REGULAR_EXPRESSION = /\/(?:[^\\/[]|\\.|\[(?:[^\\\]]|\\.)*\])+\/\w*/y;
const TEMPLATE_TEXT = /(?:[^\\`$]+|\\.|\$(?!\{))*/sy;

export function parseIdentifier(cursor: Cursor): Identifier {
  if (cursor.token.kind !== "name") cursor.fail();
  return cursor.node("Identifier", cursor.start, { name: decodeEscapes(cursor.take()) });
}

export function parseMemberName(cursor: Cursor): Identifier | PrivateIdentifier {
  if (cursor.token.kind !== "private") return parseIdentifier(cursor);
  return cursor.node("PrivateIdentifier", cursor.start, { name: decodeEscapes(cursor.take().slice(1)) });
}

export function parseString(cursor: Cursor): Literal {
  const { start } = cursor;
  const raw = cursor.take();
  return cursor.node("Literal", start, { value: decodeEscapes(raw.slice(1, -1)), raw });
}

export function parseNumber(cursor: Cursor): Literal {
  const { start } = cursor;
  const raw = cursor.take();
  const digits = raw.replaceAll("_", "");
  if (digits.endsWith("n")) {
    const value = BigInt(digits.slice(0, -1));
    return cursor.node("Literal", start, { value, raw, bigint: String(value) });
  }
  const isLegacyOctal = /^0[0-7]+$/.test(digits);
  return cursor.node("Literal", start, { value: Number(isLegacyOctal ? `0o${digits}` : digits), raw });
}

export function parseRegularExpression(cursor: Cursor): Literal {
  const { start } = cursor;
  const raw = cursor.expectMatch(REGULAR_EXPRESSION, start);
  cursor.moveTo(start + raw.length);
  const lastSlash = raw.lastIndexOf("/");
  const regex = { pattern: raw.slice(1, lastSlash), flags: raw.slice(lastSlash + 1) };
  return cursor.node("Literal", start, { value: new RegExp(regex.pattern, regex.flags), raw, regex });
}

export function parseTemplate(cursor: Cursor): TemplateLiteral {
  const expressions: Expression[] = [];
  const quasis: TemplateElement[] = [];
  const templateStart = cursor.start;
  for (;;) {
    // The backtick or brace is not taken, since that would read the text after it as a token.
    const start = cursor.token.end;
    const text = cursor.expectMatch(TEMPLATE_TEXT, start);
    const end = start + text.length;
    const tail = cursor.source[end] === "`";
    if (!tail && cursor.source[end] !== "$") cursor.fail();
    const raw = text.replace(/\r\n?/g, "\n");
    quasis.push({ type: "TemplateElement", start, end, value: { raw, cooked: decodeTemplateText(raw) }, tail });
    cursor.moveTo(end + (tail ? 1 : 2));
    if (tail) return cursor.node("TemplateLiteral", templateStart, { expressions, quasis });
    expressions.push(parseExpression(cursor));
    if (!cursor.is("}")) cursor.fail();
  }
}
