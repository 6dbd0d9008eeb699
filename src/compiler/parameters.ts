/** Matches a launch's arguments to the parameters that a function declares. */
import type { Pattern } from "acorn";
import { KernelError } from "../errors.js";
import { type ParsedFunction, parseFunction } from "./frontend/parse.js";
import type { ArgumentType, KernelDefinition } from "./signature.js";

export function requireSource({ name, source }: KernelDefinition): ParsedFunction {
  const parsed = parseFunction(source);
  if (parsed) return parsed;
  throw new KernelError(
    name,
    "It has no source text. Pass a plain function, such as (x) => Math.abs(x), not a bound or built-in one.",
  );
}

/** What errors call a kernel's arguments. It refuses too few of them. */
export function nameKernelArguments(definition: KernelDefinition, types: readonly ArgumentType[]): string[] {
  return nameArguments(definition, requireSource(definition).node.params.slice(1), types, " after the grid");
}

export function nameArguments(
  { name }: KernelDefinition,
  parameters: readonly Pattern[],
  types: readonly ArgumentType[],
  where: string,
): string[] {
  const names = parameters.map((parameter, place) =>
    parameter.type === "Identifier" ? parameter.name : `argument ${place + 1}`,
  );
  const given = types.length - types.filter((type) => "counter" in type).length;
  const needed = parameters.findLastIndex(({ type }) => type !== "AssignmentPattern" && type !== "RestElement") + 1;
  // Extra arguments are allowed, since minifiers drop unused parameters.
  if (given < needed) {
    throw new KernelError(name, `It takes ${needed} arguments${where} (${names.join(", ")}), but was given ${given}.`);
  }
  return types.map((_, place) => names[place] ?? `argument ${place + 1}`);
}
