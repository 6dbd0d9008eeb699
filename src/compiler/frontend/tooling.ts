/** Recognises what debugging, coverage tools and bundlers leave in a function's text. */
import type { AnyNode, CallExpression, UpdateExpression } from "acorn";
import type { Scope } from "./scope.js";
import { Closure } from "./terms.js";

function freeName(scope: Scope, node: AnyNode): string | undefined {
  return node.type === "Identifier" && !scope.find(node.name) ? node.name : undefined;
}

export function isConsoleCall(scope: Scope, { callee }: CallExpression): boolean {
  return callee.type === "MemberExpression" && freeName(scope, callee.object) === "console";
}

/** Istanbul's `cov_abc().s[3]++` and `cov_abc().b[1][0]++`. */
export function isCoverageCounter(scope: Scope, { argument }: UpdateExpression): boolean {
  let root: AnyNode = argument;
  while (root.type === "MemberExpression") root = root.object;
  return freeName(scope, root.type === "CallExpression" ? root.callee : root)?.startsWith("cov_") ?? false;
}

/** esbuild's keepNames writes `__name(function, "name")`, under any minified name, around or after inner functions. */
export function isNameKeeper(scope: Scope, { callee, arguments: args }: CallExpression, isForEffect: boolean): boolean {
  const [named, name] = args;
  if (args.length !== 2 || name.type !== "Literal" || typeof name.value !== "string") return false;
  if (!freeName(scope, callee)) return false;
  if (named.type !== "Identifier") return named.type.endsWith("FunctionExpression");
  const binding = scope.find(named.name);
  return isForEffect && binding !== undefined && "term" in binding && binding.term instanceof Closure;
}
