/** A pattern looks like an expression until the `=` or `=>` after it, so all are parsed as such and then converted. */
import type { AnyNode, Pattern } from "acorn";
import type { Cursor } from "./cursor.js";
import { parsePrimary } from "./operands.js";

export function toPattern(node: AnyNode): Pattern {
  const { start, end } = node;
  switch (node.type) {
    case "ArrayExpression":
      return { type: "ArrayPattern", start, end, elements: node.elements.map((item) => item && toPattern(item)) };
    case "ObjectExpression": {
      const properties = node.properties.map((item) =>
        item.type === "Property" ? { ...item, value: toPattern(item.value) } : toPattern(item),
      );
      return { type: "ObjectPattern", start, end, properties } as Pattern;
    }
    case "AssignmentExpression":
      return { type: "AssignmentPattern", start, end, left: node.left, right: node.right };
    case "SpreadElement":
      return { type: "RestElement", start, end, argument: toPattern(node.argument) };
    default:
      return node as Pattern;
  }
}

export function parseBinding(cursor: Cursor): Pattern {
  return toPattern(parsePrimary(cursor));
}
