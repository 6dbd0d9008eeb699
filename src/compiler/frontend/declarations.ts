/** Finds out which declaration each assignment belongs to. Minifiers turn `const` into `let`, so keywords do not tell. */
import type { AnyNode, Function as FunctionNode, Identifier, Node, VariableDeclaration } from "acorn";

export interface Declarations {
  /** The names that get a value in more than one place, counting their declaration. */
  readonly reassigned: ReadonlySet<Identifier>;
  /** The names that exist from the start of a function (its `var`s) or of a `switch` (those that its cases share). */
  readonly hoisted: ReadonlyMap<Node, readonly Identifier[]>;
}

export function isFunction(node: AnyNode): node is AnyNode & FunctionNode {
  return (
    node.type === "ArrowFunctionExpression" || node.type === "FunctionExpression" || node.type === "FunctionDeclaration"
  );
}

function childrenOf(node: AnyNode): AnyNode[] {
  const children: AnyNode[] = [];
  for (const name in node) {
    const field = node[name as keyof AnyNode] as unknown as AnyNode | (AnyNode | null)[] | null;
    if (typeof field !== "object" || field === null) continue;
    if (Array.isArray(field)) children.push(...field.filter((child) => child !== null));
    else if (typeof field.type === "string") children.push(field);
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

function varsIn(node: AnyNode): Identifier[] {
  if (node.type === "VariableDeclaration") return node.kind === "var" ? namesIn(node) : [];
  return /Statement|SwitchCase/.test(node.type) ? childrenOf(node).flatMap(varsIn) : [];
}

function isLexical(node: AnyNode): node is VariableDeclaration {
  return node.type === "VariableDeclaration" && node.kind !== "var";
}

function namesAssignedBy(node: AnyNode): Identifier[] {
  if (node.type === "AssignmentExpression" || node.type === "ForOfStatement") return namesIn(node.left);
  if (node.type === "VariableDeclarator" && node.init) return namesIn(node.id);
  return node.type === "UpdateExpression" ? namesIn(node.argument) : [];
}

export function findDeclarations(root: AnyNode): Declarations {
  const hoisted = new Map<Node, Identifier[]>();
  const [assigned, reassigned, constants] = [0, 1, 2].map(() => new Set<Identifier>());

  const declaredBy = (node: AnyNode, children: readonly AnyNode[]): Identifier[] => {
    if (isFunction(node)) {
      const parameters = node.params.flatMap(namesIn);
      for (const name of parameters) assigned.add(name);
      const names = [...parameters, ...varsIn(node.body)].filter(
        ({ name }, place, all) => all.findIndex((other) => other.name === name) === place,
      );
      hoisted.set(node, names.slice(parameters.length));
      return names;
    }
    if (!node.type.endsWith("Statement")) return [];
    const lexical = (node.type === "SwitchStatement" ? node.cases.flatMap(childrenOf) : children).filter(isLexical);
    for (const name of lexical.filter(({ kind }) => kind === "const").flatMap(namesIn)) constants.add(name);
    const names = lexical.flatMap(namesIn);
    if (node.type === "SwitchStatement") hoisted.set(node, names);
    return names;
  };

  const visit = (node: AnyNode, outer: readonly Identifier[]): void => {
    if (node.type === "Identifier" || node.type === "Literal") return;
    // Most of a kernel is these two, which declare and assign nothing themselves.
    if (node.type === "BinaryExpression" || node.type === "MemberExpression") {
      visit(node.type === "BinaryExpression" ? node.left : node.object, outer);
      visit(node.type === "BinaryExpression" ? node.right : node.property, outer);
      return;
    }
    const children = childrenOf(node);
    const own = declaredBy(node, children);
    const visible = own.length > 0 ? [...outer, ...own] : outer;
    for (const { name } of namesAssignedBy(node)) {
      const declaration = visible.findLast((candidate) => candidate.name === name);
      if (declaration && !constants.has(declaration))
        (assigned.has(declaration) ? reassigned : assigned).add(declaration);
    }
    for (const child of children) visit(child, visible);
  };
  visit(root, []);
  return { reassigned, hoisted };
}
