import type { AnyNode, Function as FunctionNode, Node } from "acorn";
import { parseSource } from "../parser/index.js";
import type { AnyFunction } from "../signature.js";
import { type Declarations, findDeclarations, isFunction } from "./declarations.js";

export interface ParsedFunction extends Declarations {
  /** Tells apart the syntax of two functions that has the same place in each. */
  readonly id: number;
  readonly text: string;
  readonly node: FunctionNode;
}

const parsed = new WeakMap<AnyFunction, ParsedFunction>();
let parsedCount = 0;

/** Undefined when the function has no JavaScript source, as bound and built-in functions have not. */
export function parseFunction(source: AnyFunction): ParsedFunction | undefined {
  if (!parsed.has(source)) {
    const plain = String(source);
    // A method's text is only valid inside an object.
    const result = tryParse(plain) ?? tryParse(`({${plain}})`);
    if (result) parsed.set(source, result);
  }
  return parsed.get(source);
}

function tryParse(text: string): ParsedFunction | undefined {
  let node: AnyNode;
  try {
    node = parseSource(text);
  } catch {
    return undefined;
  }
  if (node.type === "ObjectExpression" && node.properties[0].type === "Property") node = node.properties[0].value;
  return isFunction(node) ? { id: parsedCount++, text, node, ...findDeclarations(node) } : undefined;
}

/** The line of `node`, numbered within its function, with carets under it. A minified line is cut down to its surroundings. */
export function quoteSource({ text }: ParsedFunction, node: Node): string {
  const MARGIN = 60;
  const lineStart = text.lastIndexOf("\n", node.start) + 1;
  const lineEnd = `${text}\n`.indexOf("\n", node.start);
  const before = text.slice(Math.max(lineStart, node.start - MARGIN), node.start).trimStart();
  const from = text.slice(node.start, Math.min(lineEnd, node.start + MARGIN)).trimEnd();
  const carets = "^".repeat(Math.min(node.end - node.start, from.length));
  const line = String(text.slice(0, node.start).split("\n").length);
  return `  ${line} | ${before}${from}\n  ${" ".repeat(line.length)} | ${" ".repeat(before.length)}${carets}`;
}
