import type { BlockStatement, CatchClause, Expression, Statement, SwitchCase, VariableDeclaration } from "acorn";
import type { Cursor } from "./cursor.js";
import { parseFunctionWithKeyword, startsFunction } from "./functions.js";
import { parseIdentifier } from "./literals.js";
import { parseClass } from "./members.js";
import { parseExpression } from "./operators.js";
import { parseBinding, toPattern } from "./patterns.js";
import { parseVariables, startsVariables } from "./variables.js";

/** Parses what follows a statement's first token, which began at `start`. */
type StatementParser = (cursor: Cursor, start: number) => Statement;

const STATEMENTS = new Map<string, StatementParser>(
  Object.entries<StatementParser>({
    ";": (cursor, start) => cursor.node("EmptyStatement", start, {}),
    if: (cursor, start) =>
      cursor.node("IfStatement", start, {
        test: parseInParentheses(cursor, parseExpression),
        consequent: parseStatement(cursor),
        alternate: cursor.accept("else") ? parseStatement(cursor) : null,
      }),
    for: parseFor,
    while: (cursor, start) =>
      cursor.node("WhileStatement", start, {
        test: parseInParentheses(cursor, parseExpression),
        body: parseStatement(cursor),
      }),
    do: parseDoWhile,
    switch: (cursor, start) =>
      cursor.node("SwitchStatement", start, {
        discriminant: parseInParentheses(cursor, parseExpression),
        cases: cursor.braced(parseCase),
      }),
    break: (cursor, start) => cursor.node("BreakStatement", start, { label: parseRest(cursor, parseIdentifier) }),
    continue: (cursor, start) => cursor.node("ContinueStatement", start, { label: parseRest(cursor, parseIdentifier) }),
    return: (cursor, start) => cursor.node("ReturnStatement", start, { argument: parseRest(cursor, parseExpression) }),
    throw: (cursor, start) =>
      cursor.node("ThrowStatement", start, { argument: parseRest(cursor, parseExpression) ?? cursor.fail() }),
    try: (cursor, start) =>
      cursor.node("TryStatement", start, {
        block: parseBlock(cursor),
        handler: cursor.is("catch") ? parseCatch(cursor) : null,
        finalizer: cursor.accept("finally") ? parseBlock(cursor) : null,
      }),
    with: (cursor, start) =>
      cursor.node("WithStatement", start, {
        object: parseInParentheses(cursor, parseExpression),
        body: parseStatement(cursor),
      }),
    debugger: (cursor, start) => {
      cursor.endStatement();
      return cursor.node("DebuggerStatement", start, {});
    },
  }),
);

export function parseBlock(cursor: Cursor): BlockStatement {
  return cursor.node("BlockStatement", cursor.start, { body: cursor.braced(parseBlockItem) });
}

/** Only a block or a `case` may declare with `let`. As the body of an `if` or a loop, it is a name. */
function parseBlockItem(cursor: Cursor): Statement {
  if (startsVariables(cursor)) return parseVariables(cursor);
  if (!cursor.is("class")) return parseStatement(cursor);
  return cursor.node("ClassDeclaration", cursor.start, parseClass(cursor)) as Statement;
}

function parseStatement(cursor: Cursor): Statement {
  const { start, text } = cursor.token;
  const parseAfterKeyword = STATEMENTS.get(text);
  if (parseAfterKeyword) {
    cursor.take();
    return parseAfterKeyword(cursor, start);
  }
  if (text === "{") return parseBlock(cursor);
  if (text === "var") return parseVariables(cursor);
  if (startsFunction(cursor)) return parseFunctionWithKeyword(cursor, "FunctionDeclaration");
  const expression = parseExpression(cursor);
  if (expression.type === "Identifier" && cursor.accept(":")) {
    return cursor.node("LabeledStatement", start, { body: parseStatement(cursor), label: expression });
  }
  cursor.endStatement();
  return cursor.node("ExpressionStatement", start, { expression });
}

function parseInParentheses<Result>(cursor: Cursor, parse: (cursor: Cursor) => Result): Result {
  cursor.expect("(");
  const result = parse(cursor);
  cursor.expect(")");
  return result;
}

/** What follows a keyword such as `return` on its line, if anything does, and the statement's end. */
function parseRest<Result>(cursor: Cursor, parse: (cursor: Cursor) => Result): Result | null {
  const result = cursor.atStatementEnd() ? null : parse(cursor);
  cursor.endStatement();
  return result;
}

function parseOptionalUpTo(cursor: Cursor, close: string): Expression | null {
  const expression = cursor.is(close) ? null : parseExpression(cursor);
  cursor.expect(close);
  return expression;
}

function parseFor(cursor: Cursor, start: number): Statement {
  const isAwaited = cursor.accept("await");
  cursor.expect("(");
  let init: VariableDeclaration | Expression | null = null;
  if (!cursor.is(";")) {
    init = startsVariables(cursor, true) ? parseVariables(cursor, true) : parseExpression(cursor, true);
    const isOf = cursor.accept("of");
    if (isOf || cursor.accept("in")) {
      const left = init.type === "VariableDeclaration" ? init : toPattern(init);
      const loop = { left, right: parseOptionalUpTo(cursor, ")") ?? cursor.fail(), body: parseStatement(cursor) };
      return isOf
        ? cursor.node("ForOfStatement", start, { await: isAwaited, ...loop })
        : cursor.node("ForInStatement", start, loop);
    }
  }
  cursor.expect(";");
  const test = parseOptionalUpTo(cursor, ";");
  const update = parseOptionalUpTo(cursor, ")");
  return cursor.node("ForStatement", start, { init, test, update, body: parseStatement(cursor) });
}

function parseDoWhile(cursor: Cursor, start: number): Statement {
  const body = parseStatement(cursor);
  cursor.expect("while");
  const test = parseInParentheses(cursor, parseExpression);
  // This semicolon may be left out even in the middle of a line.
  cursor.accept(";");
  return cursor.node("DoWhileStatement", start, { body, test });
}

function parseCase(cursor: Cursor): SwitchCase {
  const { start } = cursor;
  if (!cursor.accept("default")) cursor.expect("case");
  const test = parseOptionalUpTo(cursor, ":");
  const consequent: Statement[] = [];
  while (!cursor.is("case") && !cursor.is("default") && !cursor.is("}")) consequent.push(parseBlockItem(cursor));
  return cursor.node("SwitchCase", start, { consequent, test });
}

function parseCatch(cursor: Cursor): CatchClause {
  const { start } = cursor;
  cursor.expect("catch");
  const param = cursor.is("(") ? parseInParentheses(cursor, parseBinding) : null;
  return cursor.node("CatchClause", start, { param, body: parseBlock(cursor) });
}
