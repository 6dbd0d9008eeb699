// Compares our parser's trees with acorn's.
import assert from "node:assert/strict";
import { parseSource } from "../../dist/compiler/parser/index.js";

export const acorn = await import("acorn").catch(() => undefined);

const OPTIONS = { ecmaVersion: "latest", allowImportExportEverywhere: true, allowReturnOutsideFunction: true };

/** The path to the first difference, if there is one. Far faster than deepEqual, and it allows for shifted positions. */
function firstDifference(ours, theirs, shift) {
  if (typeof ours !== "object" || typeof theirs !== "object" || !ours || !theirs || theirs instanceof RegExp) {
    const isEqual = theirs instanceof RegExp ? ours instanceof RegExp && `${ours}` === `${theirs}` : ours === theirs;
    return isEqual ? undefined : `: ${ours} instead of ${theirs}`;
  }
  const keys = Object.keys(theirs);
  if (Object.keys(ours).length !== keys.length) return `: fields ${Object.keys(ours)} instead of ${keys}`;
  for (const key of keys) {
    const expected = key === "start" || key === "end" ? theirs[key] - shift : theirs[key];
    const difference = firstDifference(ours[key], expected, shift);
    if (difference) return `.${key}${difference}`;
  }
}

function assertSameTree(ours, theirs, shift, text) {
  const difference = firstDifference(ours, theirs, shift);
  if (difference) assert.fail(`tree${difference}, in ${text.slice(0, 300)}`);
}

export function compareBody(body) {
  const text = `function () {${body}\n}`;
  assertSameTree(parseSource(text), acorn.parseExpressionAt(text, 0, OPTIONS), 0, text);
}

function parseProgram(code) {
  try {
    return acorn.parse(code, { ...OPTIONS, sourceType: "module" });
  } catch {
    return acorn.parse(code, OPTIONS);
  }
}

/** Parses each function of a program on its own, from the text that `toString` would give. Returns how many there are. */
export function compareFunctions(code, program = parseProgram(code)) {
  let count = 0;
  const visit = (node, parent) => {
    if (/Function(Expression|Declaration)$/.test(node.type)) {
      count++;
      const isMethod =
        parent.value === node && (parent.type === "MethodDefinition" || parent.method || /et$/.test(parent.kind));
      if (isMethod) {
        const own = code.slice(parent.start, parent.end).slice(parent.static ? "static".length : 0);
        const text = `({${own}})`;
        assertSameTree(parseSource(text).properties[0].value, node, parent.end - own.length - "({".length, text);
      } else {
        const text = code.slice(node.start, node.end);
        const expected = { ...node, type: node.type.replace("Declaration", "Expression") };
        assertSameTree(parseSource(text), expected, node.start, text);
      }
    }
    for (const key in node) {
      const field = node[key];
      if (Array.isArray(field)) for (const item of field) item && visit(item, node);
      else if (typeof field?.type === "string") visit(field, node);
    }
  };
  visit(program);
  return count;
}
