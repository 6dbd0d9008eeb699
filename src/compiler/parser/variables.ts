/** Declarations of variables. Outside strict code `let` may be a name, and `using` may be one anywhere. */
import type { VariableDeclaration, VariableDeclarator } from "acorn";
import type { Cursor } from "./cursor.js";
import { parseAssignment } from "./operators.js";
import { parseBinding } from "./patterns.js";
import type { Token } from "./tokenizer.js";

function isVariableName({ kind, text }: Token): boolean {
  return kind === "name" && text !== "in" && text !== "instanceof";
}

export function startsVariables(cursor: Cursor, inLoopHead = false): boolean {
  if (cursor.is("let")) {
    const next = cursor.peek();
    return isVariableName(next) || next.text === "[" || next.text === "{";
  }
  const isAwaited = cursor.is("await");
  const keyword = isAwaited ? cursor.peek() : cursor.token;
  if (keyword.text !== "using") return cursor.is("var") || cursor.is("const");
  const name = cursor.peek(keyword);
  if (!isVariableName(name) || name.startsLine || (isAwaited && keyword.startsLine)) return false;
  // `for (using of list)` assigns to a variable called `using`.
  return isAwaited || !inLoopHead || name.text !== "of" || cursor.peek(name).text === "=";
}

export function parseVariables(cursor: Cursor, inLoopHead = false): VariableDeclaration {
  const { start } = cursor;
  const kind = `${cursor.accept("await") ? "await " : ""}${cursor.take()}` as VariableDeclaration["kind"];
  const declarations: VariableDeclarator[] = [];
  do {
    const id = parseBinding(cursor);
    const init = cursor.accept("=") ? parseAssignment(cursor, inLoopHead) : null;
    declarations.push(cursor.node("VariableDeclarator", id.start, { id, init }));
  } while (cursor.accept(","));
  if (!inLoopHead) cursor.endStatement();
  return cursor.node("VariableDeclaration", start, { declarations, kind });
}
