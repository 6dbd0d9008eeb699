import { type AnyNode, type Function as FunctionNode, type Identifier, type Node, parseExpressionAt } from "acorn";
import type { AnyFunction } from "../signature.js";

export interface ParsedFunction {
  readonly text: string;
  readonly node: FunctionNode;
  /** The declarations that are assigned again. Minifiers turn `const` into `let`, so the keyword does not tell. */
  readonly reassigned: ReadonlySet<Identifier>;
}

const parsed = new WeakMap<AnyFunction, ParsedFunction>();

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
    node = parseExpressionAt(text, 0, { ecmaVersion: "latest" });
  } catch {
    return undefined;
  }
  if (node.type === "ObjectExpression" && node.properties[0].type === "Property") node = node.properties[0].value;
  if (!isFunction(node)) return undefined;
  const reassigned = new Set<Identifier>();
  findReassigned(node, [], reassigned);
  return { text, node, reassigned };
}

function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return (
    node.type === "ArrowFunctionExpression" || node.type === "FunctionExpression" || node.type === "FunctionDeclaration"
  );
}

function childrenOf(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const field of Object.values(node)) {
    if (Array.isArray(field)) children.push(...field.filter(Boolean));
    else if (typeof field?.type === "string") children.push(field);
  }
  return children;
}

/** The names that a declaration's or an assignment's left side binds. */
function namesIn(pattern: AnyNode | null): Identifier[] {
  if (pattern?.type === "Identifier") return [pattern];
  if (pattern?.type === "AssignmentPattern") return namesIn(pattern.left);
  if (pattern?.type === "Property") return namesIn(pattern.value);
  if (pattern?.type === "VariableDeclarator") return namesIn(pattern.id);
  const containers = ["ArrayPattern", "ObjectPattern", "RestElement", "VariableDeclaration"];
  return pattern && containers.includes(pattern.type) ? childrenOf(pattern).flatMap(namesIn) : [];
}

function findReassigned(node: AnyNode, outer: readonly Identifier[], found: Set<Identifier>): void {
  const children = childrenOf(node);
  const declarations = isFunction(node) ? node.params : children.filter(({ type }) => type === "VariableDeclaration");
  const visible = declarations.length > 0 ? [...outer, ...declarations.flatMap(namesIn)] : outer;

  const target =
    node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" ? node.argument : null;
  for (const { name } of namesIn(target)) {
    const declaration = visible.findLast((candidate) => candidate.name === name);
    if (declaration) found.add(declaration);
  }
  for (const child of children) findReassigned(child, visible, found);
}

/** The line of `node` with carets under it. A minified line is cut down to its surroundings. */
export function quoteSource({ text }: ParsedFunction, node: Node): string {
  const MARGIN = 60;
  const lineStart = text.lastIndexOf("\n", node.start) + 1;
  const lineEnd = `${text}\n`.indexOf("\n", node.start);
  const before = text.slice(Math.max(lineStart, node.start - MARGIN), node.start).trimStart();
  const from = text.slice(node.start, Math.min(lineEnd, node.start + MARGIN)).trimEnd();
  const carets = "^".repeat(Math.min(node.end - node.start, from.length));
  return `  | ${before}${from}\n  | ${" ".repeat(before.length)}${carets}`;
}
