/** Cuts JavaScript into tokens. It is known to be valid, so a pattern only has to find where its token ends. */

export interface Token {
  readonly kind: "name" | "private" | "number" | "string" | "punctuator" | "end";
  /** As it is spelt, so neither a string nor an escaped name is ever equal to a keyword. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly startsLine: boolean;
}

export const LINE_BREAK = /[\n\r\u2028\u2029]/;

/** Scripts also have HTML's comments: `<!--` anywhere, and `-->` at the start of a line. */
const SPACE_AND_COMMENTS = /(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/|<!--.*)*/y;
const HTML_COMMENT_CLOSE = /-->.*/y;

/** Beyond ASCII, whatever is not a space can only be part of a name. */
const NAME = /#?(?:[\w$]+|\\u(?:\{\w+\})?|[^\s\0-~])+/y;
const NUMBER = /0[box]\w+|0[0-7]+(?!\d)|(?:\d[\d_]*\.?|\.\d)[\d_]*(?:e[+-]?[\d_]+|n)?/iy;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'/sy;
const PUNCTUATOR =
  /\.\.\.|\?\.(?!\d)|=>|\+\+|--|[=!]==|(?:>>>?|<<|\*\*|&&|\|\||\?\?|[-+*/%&|^<>=!])=?|[()[\]{};,~?:`]|\.(?!\d)/y;

const PATTERNS = { name: NAME, private: NAME, number: NUMBER, string: STRING, punctuator: PUNCTUATOR, end: /$/y };

function isDigit(character: string): boolean {
  return character >= "0" && character <= "9";
}

function kindAt(source: string, position: number): Token["kind"] {
  const first = source.charAt(position);
  if (first === "") return "end";
  if (isDigit(first) || (first === "." && isDigit(source.charAt(position + 1)))) return "number";
  if ("()[]{};,.=+-*/<>!?:&|%^~`".includes(first)) return "punctuator";
  if (first === '"' || first === "'") return "string";
  return first === "#" ? "private" : "name";
}

/** What a sticky pattern matches at `position`. */
export function matchAt(pattern: RegExp, source: string, position: number): string | undefined {
  pattern.lastIndex = position;
  return pattern.test(source) ? source.slice(position, pattern.lastIndex) : undefined;
}

export function unexpectedText(position: number): SyntaxError {
  return new SyntaxError(`Unexpected text at ${position}`);
}

/** The first token from `position` on. Only the grammar tells where a regular expression or a template's text is. */
export function readToken(source: string, position: number): Token {
  let start = position;
  let startsLine = false;
  for (;;) {
    const space = matchAt(SPACE_AND_COMMENTS, source, start) ?? "";
    start += space.length;
    startsLine ||= space !== "" && LINE_BREAK.test(space);
    const comment = startsLine && matchAt(HTML_COMMENT_CLOSE, source, start);
    if (!comment) break;
    start += comment.length;
  }
  const kind = kindAt(source, start);
  const text = matchAt(PATTERNS[kind], source, start);
  if (text === undefined) throw unexpectedText(start);
  return { kind, text, start, end: start + text.length, startsLine };
}
