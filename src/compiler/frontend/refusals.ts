/** What to say about the JavaScript that kernels do not have. */
import type { AnyNode } from "acorn";
import type { Lowering } from "./lowering.js";

const CLASSES = "classes. Use a plain object, and functions that take it.";

/** By type of syntax, operator or name. */
const MISSING: Readonly<Record<string, string>> = {
  TryStatement: "`try`, since nothing throws on the device. Test for the case with `if`.",
  ThrowStatement: "`throw`. Store a flag in an array, return, and read the flag after the launch.",
  NewExpression: "`new`. Write a list or an object, or make an array with k.local().",
  ClassDeclaration: CLASSES,
  ClassExpression: CLASSES,
  ForInStatement: "`for...in`. Count with a plain loop, or use `for...of` on a list.",
  TemplateLiteral: "text that is made at run time. Store the numbers, and format them after the launch.",
  TaggedTemplateExpression: "tagged templates. Call the function with plain arguments.",
  ThisExpression: "`this`. Pass the object as an argument.",
  Literal: "regular expressions. Match the text outside, and pass the result under `constants`.",
  Property: "getters or setters. Use a plain field or a function.",
  arguments: "`arguments`. Use a rest parameter, as in `(...values)`.",
  async: "async functions or generators. Use a plain function, and await the result's read() outside it.",
  delete: "`delete`. Make another object without the field.",
  in: "`in`. Compare the field with `undefined`.",
  instanceof: "`instanceof`. Use `typeof` or Array.isArray().",
};

export function unsupported(lowering: Lowering, node: AnyNode, what: string = node.type): Error {
  lowering.node = node;
  const words = what.replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
  return lowering.error(`Kernels do not have ${MISSING[what] ?? `this syntax (${words}). Move it out of the kernel.`}`);
}

export function capturedName(lowering: Lowering, name: string): Error {
  if (["Boolean", "BigInt", "parseInt", "parseFloat"].includes(name)) {
    return lowering.error(
      `Kernels do not have \`${name}\`. Convert with \`!!x\`, k.int32(), k.int64() or k.float32().`,
    );
  }
  const use = `use \`k.${name}\``;
  const [owner, remedy] = lowering.definition.isElementwise
    ? ["function given to vectorize", `, with which the function takes \`k\` as its first parameter, and ${use}`]
    : ["kernel", ` and ${use}`];
  return lowering.error(
    `\`${name}\` comes from outside the ${owner}, which cannot see it. Pass it as an argument, or under \`constants\` or \`helpers\`${remedy}.`,
  );
}
