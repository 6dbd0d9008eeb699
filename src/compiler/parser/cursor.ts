import type { AnyNode, Node } from "acorn";
import { matchAt, readToken, type Token, unexpectedText } from "./tokenizer.js";

type NodeOf<Type> = Extract<AnyNode, { type: Type }>;

/** Decides whether `await` and `yield` are operators or names. */
export interface FunctionKind {
  readonly async: boolean;
  readonly generator: boolean;
}

export const PLAIN_FUNCTION: FunctionKind = { async: false, generator: false };

/** The parser's place in the text. */
export class Cursor {
  /** The first token that is not yet taken. */
  token: Token;
  takenEnd = 0;
  enclosing: FunctionKind = PLAIN_FUNCTION;

  constructor(readonly source: string) {
    this.token = readToken(source, 0);
  }

  get start(): number {
    return this.token.start;
  }

  peek(after: Token = this.token): Token {
    return readToken(this.source, after.end);
  }

  is(text: string): boolean {
    return this.token.text === text;
  }

  moveTo(position: number): void {
    this.takenEnd = position;
    this.token = readToken(this.source, position);
  }

  take(): string {
    const { text, end } = this.token;
    this.moveTo(end);
    return text;
  }

  accept(text: string): boolean {
    const found = this.is(text);
    if (found) this.take();
    return found;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail();
  }

  /** For text that is not made of ordinary tokens. */
  expectMatch(pattern: RegExp, position: number): string {
    return matchAt(pattern, this.source, position) ?? this.fail();
  }

  fail(): never {
    throw unexpectedText(this.start);
  }

  /** At a semicolon, or where one may be left out. */
  atStatementEnd(): boolean {
    return this.is(";") || this.is("}") || this.token.startsLine;
  }

  endStatement(): void {
    if (!this.atStatementEnd()) this.fail();
    this.accept(";");
  }

  /** Items between brackets, with commas between them and perhaps after the last. */
  list<Item>(open: string, close: string, parseItem: (cursor: Cursor) => Item): Item[] {
    const items: Item[] = [];
    this.expect(open);
    while (!this.accept(close)) {
      items.push(parseItem(this));
      if (!this.is(close)) this.expect(",");
    }
    return items;
  }

  /** Items between braces, each of which ends itself. */
  braced<Item>(parseItem: (cursor: Cursor) => Item): Item[] {
    const items: Item[] = [];
    this.expect("{");
    while (!this.accept("}")) items.push(parseItem(this));
    return items;
  }

  inside<Result>(kind: FunctionKind, parse: (cursor: Cursor) => Result): Result {
    const outer = this.enclosing;
    this.enclosing = kind;
    const result = parse(this);
    this.enclosing = outer;
    return result;
  }

  /** A node that ends with the last token taken, which may have been taken to make `fields`. */
  node<Type extends AnyNode["type"]>(type: Type, start: number, fields: Omit<NodeOf<Type>, keyof Node>): NodeOf<Type> {
    return Object.assign({ type, start, end: this.takenEnd }, fields) as unknown as NodeOf<Type>;
  }
}
