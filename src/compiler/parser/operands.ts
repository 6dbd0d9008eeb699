/** What operators work on: primary expressions, and the members and calls after them. */
import type { Expression, SpreadElement } from "acorn";
import type { Cursor } from "./cursor.js";
import { parseFunctionWithKeyword, startsFunction } from "./functions.js";
import {
  parseIdentifier,
  parseMemberName,
  parseNumber,
  parseRegularExpression,
  parseString,
  parseTemplate,
} from "./literals.js";
import { parseClass, parseProperty } from "./members.js";
import { parseExpression, parseSpreadable } from "./operators.js";

export function parseArguments(cursor: Cursor): (Expression | SpreadElement)[] {
  return cursor.list("(", ")", parseSpreadable);
}

/** `stopsAtCall` leaves the arguments to a `new`. */
export function parseAccesses(cursor: Cursor, stopsAtCall = false): Expression {
  const { start } = cursor;
  let object = parsePrimary(cursor);
  let isChain = false;
  for (;;) {
    const optional = cursor.accept("?.");
    isChain ||= optional;
    if (cursor.is("(") && !stopsAtCall) {
      object = cursor.node("CallExpression", start, { callee: object, arguments: parseArguments(cursor), optional });
    } else if (cursor.accept("[")) {
      const property = parseExpression(cursor);
      cursor.expect("]");
      object = cursor.node("MemberExpression", start, { object, property, computed: true, optional });
    } else if (optional || cursor.accept(".")) {
      const property = parseMemberName(cursor);
      object = cursor.node("MemberExpression", start, { object, property, computed: false, optional });
    } else if (cursor.is("`")) {
      object = cursor.node("TaggedTemplateExpression", start, { tag: object, quasi: parseTemplate(cursor) });
    } else if (isChain && (object.type === "MemberExpression" || object.type === "CallExpression")) {
      return cursor.node("ChainExpression", start, { expression: object });
    } else {
      return object;
    }
  }
}

/** `super` and `#name` are no expressions by themselves, but valid text has them only where the tree allows them. */
export function parsePrimary(cursor: Cursor): Expression {
  const { kind, text, start } = cursor.token;
  if (kind === "number") return parseNumber(cursor);
  if (kind === "string") return parseString(cursor);
  if (startsFunction(cursor)) return parseFunctionWithKeyword(cursor, "FunctionExpression");
  switch (text) {
    case "(":
      return parseParenthesised(cursor);
    case "[": {
      const elements = cursor.list("[", "]", () => (cursor.is(",") ? null : parseSpreadable(cursor)));
      return cursor.node("ArrayExpression", start, { elements });
    }
    case "{":
      return cursor.node("ObjectExpression", start, { properties: cursor.list("{", "}", parseProperty) });
    case "`":
      return parseTemplate(cursor);
    case "/":
    case "/=":
      return parseRegularExpression(cursor);
    case "true":
    case "false":
    case "null":
      return cursor.node("Literal", start, { value: JSON.parse(text), raw: cursor.take() });
    case "this":
    case "super":
      cursor.take();
      return cursor.node(text === "this" ? "ThisExpression" : "Super", start, {}) as Expression;
    case "class":
      return cursor.node<"ClassExpression">("ClassExpression", start, parseClass(cursor));
    case "new":
    case "import":
      return parseNewOrImport(cursor);
    default:
      return parseMemberName(cursor) as Expression;
  }
}

/** An arrow's parameters come as a sequence, even if they are fewer than two or end in a rest. */
function parseParenthesised(cursor: Cursor): Expression {
  const { start } = cursor.peek();
  let end = start;
  const expressions = cursor.list("(", ")", () => {
    const item = parseSpreadable(cursor);
    end = cursor.takenEnd;
    return item as Expression;
  });
  if (expressions.length > 1 || cursor.is("=>")) return { type: "SequenceExpression", start, end, expressions };
  return expressions[0] ?? cursor.fail();
}

function parseNewOrImport(cursor: Cursor): Expression {
  const meta = parseIdentifier(cursor);
  const { start } = meta;
  if (cursor.accept(".")) return cursor.node("MetaProperty", start, { meta, property: parseIdentifier(cursor) });
  if (meta.name === "import") {
    const [source, options = null] = parseArguments(cursor) as Expression[];
    return cursor.node("ImportExpression", start, { source, options });
  }
  const callee = parseAccesses(cursor, true);
  return cursor.node("NewExpression", start, { callee, arguments: cursor.is("(") ? parseArguments(cursor) : [] });
}
