/** What the first lines of an XYZ or CSV file say about the rest. */
import { COORDINATES, standardNames } from "../column-names.js";
import { badLine, FormatError, listNames, quote } from "../format-error.js";
import { COMMENT_MARK, isMissing, parseNumber, readCells, SPACES, TRAILING_COMMENT } from "./cells.js";
import { contradictsOrder, findCoordinates } from "./coordinate-names.js";
import { Scanner } from "./scanner.js";

export interface TextLayout {
  /** The byte between cells. */
  delimiter: number;
  /** A name for each column, with "x", "y" and "z" among them. Without a header row, the others are empty. */
  names: string[];
  hasHeader: boolean;
  /** Whether the first row has text in each column. */
  isText: boolean[];
  comments: string[];
  /** The number of points, if a line of its own states it. */
  claimed: number | undefined;
}

interface Line {
  number: number;
  start: number;
  text: string;
  isComment: boolean;
}

const DELIMITERS = [...";,| \t"].map((character) => character.charCodeAt(0));
const TAB = 9;
const MOST_LEADING_LINES = 1000;
const MOST_TITLE_LINES = 50;
const MOST_LINES_PER_ROW = 100;
export const COUNT_LINE = /^\s*\d{1,15}\s*$/;
/** Such as "Columns:" before the names in a comment. */
const CAPTION = /^\s*\w+:\s+/;
export const IF_A_TITLE = "If it is a title, start it with #";
const MOST_COLUMNS = 4096;
const NOT_POINTS = "this is not a PLY, PCD, LAS, LAZ or .npy file, nor text with a row of x, y and z for each point.";

const encoder = new TextEncoder();

const isNumber = (cell: string): boolean => parseNumber(cell) !== undefined;
const isNumberOrMissing = (cell: string): boolean => isNumber(cell) || isMissing(cell);
const startsLikeNumber = (cell: string): boolean => /^[+-]?[.,]?\d/.test(cell);

/** Without the empty cells at the end, which a trailing delimiter leaves. */
function split(text: string, delimiter: number, least = 0): string[] {
  try {
    const cells = readCells(new Scanner(encoder.encode(text)), delimiter);
    while (cells.length > least && cells.at(-1) === "") cells.pop();
    return cells.length <= MOST_COLUMNS ? cells : [];
  } catch {
    // A stray quotation mark: this is no way to split the line.
    return [];
  }
}

/** The next line, with those that a quoted cell runs on into. */
function nextLine(scanner: Scanner): Line {
  const { at: start, line: number } = scanner;
  let text = scanner.readLine();
  const isComment = COMMENT_MARK.test(text);
  const isOpen = (): boolean => text.split('"').length % 2 === 0 && /(^|[,;|\s])"/.test(text);
  while (!isComment && isOpen() && !scanner.isDone && scanner.line < number + MOST_LINES_PER_ROW)
    text += `\n${scanner.readLine()}`;
  return { number, start, text: text.replace(COMMENT_MARK, ""), isComment };
}

function withoutComment(line: Line): Line {
  return { ...line, text: line.text.replace(TRAILING_COMMENT, "") };
}

/** Whether a line is one of those that start with a word and lead up to a header row, such as "Origin: 1 2 3". */
function isTitle(line: Line, scanner: Scanner): boolean {
  const ahead = new Scanner(scanner.bytes, line.number);
  ahead.at = line.start;
  while (!ahead.isDone && ahead.line <= line.number + MOST_TITLE_LINES) {
    const next = nextLine(ahead);
    if (next.isComment) continue;
    const [header] = headersOf(next);
    if (header) {
      // What fits the header may be a point that has strayed above it.
      const cells = split(line.text, header.delimiter);
      return cells.length !== header.names.length || firstTriple(cells) < 0;
    }
    const [first] = next.text.match(/[^\s,;|"]+/) ?? [];
    if (first && (startsLikeNumber(first) || isNumberOrMissing(first))) return false;
  }
  return false;
}

/** Leaves the scanner at the first row of points. */
export function readLayout(scanner: Scanner): TextLayout {
  const above: Line[] = [];
  let isUnderHeader = false;
  while (!scanner.isDone && above.length < MOST_LEADING_LINES) {
    const line = nextLine(scanner);
    const isBlank = !/[!-\uffff]/.test(line.text.replace(/[\s,;]/g, ""));
    if (isBlank && (line.isComment || !isUnderHeader || !isRow(line.text, true))) continue;
    const isHeader = headersOf(line).length > 0;
    const mayBeRow = !line.isComment && !isHeader;
    if (mayBeRow && !isUnderHeader && !COUNT_LINE.test(line.text) && isTitle(line, scanner)) continue;
    if (mayBeRow && isRow(withoutComment(line).text, isUnderHeader)) {
      [scanner.at, scanner.line] = [line.start, line.number];
      return layoutOf(line, above);
    }
    above.push(line);
    isUnderHeader ||= isHeader && !line.isComment;
  }

  const last = above.at(-1);
  const [empty] = scanner.isDone && last ? headersOf(last) : [];
  if (!empty) throw refuseBrokenRow(above) ?? new FormatError(NOT_POINTS);
  return { ...empty, hasHeader: true, isText: [], comments: commentsOf(above.slice(0, -1)), claimed: undefined };
}

/** Under a header, whatever has a number or a missing value in it is meant as a point, even if it is a bad one. */
function isRow(text: string, isUnderHeader: boolean): boolean {
  if (COUNT_LINE.test(text)) return false;
  return DELIMITERS.some((delimiter) => {
    const cells = split(text, delimiter, isUnderHeader ? 3 : 0);
    return firstTriple(cells) >= 0 || (isUnderHeader && cells.some(isNumber));
  });
}

/** Where a position starts, after at most a name: three numbers, or a missing point's three cells. */
function firstTriple(cells: string[]): number {
  const isMissingPoint = cells.slice(0, 3).filter(isMissing).length === 3 && cells.every(isNumberOrMissing);
  if (isMissingPoint) return 0;
  return [0, 1].find((first) => cells.slice(first, first + 3).filter(isNumber).length === 3) ?? -1;
}

/** Each way to split a line that names x, y and z. */
function headersOf(line: Line): { names: string[]; delimiter: number }[] {
  const text = line.isComment ? line.text.replace(CAPTION, "") : line.text;
  return DELIMITERS.flatMap((delimiter) => {
    // A unit stays with its name.
    const cells = split(delimiter === SPACES ? text.replace(/ (?=[([][^ ]*[)\]])/g, "") : text, delimiter);
    const places = findCoordinates(cells);
    if (!places || firstTriple(cells) >= 0) return [];
    const names = cells.map((name, place) => COORDINATES[places.indexOf(place)] ?? (name || `column_${place + 1}`));
    return [{ names: standardNames(names), delimiter }];
  });
}

function layoutOf(commented: Line, above: Line[]): TextLayout {
  const row = withoutComment(commented);
  const counted = above.findLast(({ text, isComment }) => !isComment && COUNT_LINE.test(text));
  const leading = above.filter((line) => line !== counted);
  const broken = refuseBrokenRow(leading);
  if (broken) throw broken;
  const claimed = counted && Number(counted.text);
  const common = (cells: string[], header?: Line) => ({
    isText: cells.map((cell) => !isNumberOrMissing(cell)),
    comments: commentsOf(leading.filter((line) => line !== header)),
    claimed,
  });

  for (const line of leading.toReversed()) {
    // A column may be called "Point #", so the line is tried as a whole first.
    const headers = [line, withoutComment(line)].flatMap(headersOf);
    for (const { names, delimiter: own } of headers) {
      // Tabs may only be there to align the columns, but if they fit, they allow spaces in cells.
      for (const delimiter of [own === SPACES && line.text.includes("\t") ? TAB : own, ...DELIMITERS]) {
        const splits = [row, commented].map(({ text }) => split(text, delimiter, names.length));
        const cells = splits.find(({ length }) => length === names.length);
        if (cells) return { delimiter, names, hasHeader: true, ...common(cells, line) };
      }
    }
    // The row does not fit, which reading it will report. A comment or a title may just happen to mention x, y and z.
    if (headers.length > 0 && !line.isComment && line === leading.at(-1))
      return { ...headers[0], hasHeader: true, ...common([], line) };
  }

  const delimiter = DELIMITERS.find((each) => firstTriple(split(row.text, each)) >= 0);
  if (delimiter === undefined) throw badLine(row.number, `should start with x, y and z, but is ${quote(row.text)}`);
  const cells = split(row.text, delimiter);
  const first = firstTriple(cells);
  if (first > 0 && (cells[0] === "" || startsLikeNumber(cells[0])))
    throw badLine(row.number, `has ${quote(cells[0])} for x, which is not a number`);
  const last = leading.at(-1);
  const unknown = last && !last.isComment ? split(last.text, delimiter) : [];
  if (last && unknown.length === cells.length && (cells.length > 3 || contradictsOrder(unknown)))
    throw badLine(last.number, `names the columns ${listNames(unknown)}. Name three of them x, y and z. ${IF_A_TITLE}`);
  return {
    delimiter,
    names: cells.map((_, place) => COORDINATES[place - first] ?? ""),
    hasHeader: false,
    ...common(cells),
  };
}

/** A line that is mostly numbers, or starts as three would, is no title, and must not be passed over as one. */
function refuseBrokenRow(lines: Line[]): FormatError | undefined {
  const broken = lines.find(({ text, isComment }) => {
    const cells = text.match(/[^\s,;|"]+/g) ?? [];
    const isMostlyNumbers = cells.length > 1 && 2 * cells.filter(isNumber).length > cells.length;
    return !isComment && (isMostlyNumbers || cells.slice(0, 3).filter(startsLikeNumber).length === 3);
  });
  if (!broken) return undefined;
  const remedy = /^\W*\p{L}/u.test(broken.text) ? `. ${IF_A_TITLE}` : "";
  return badLine(broken.number, `should be numbers for x, y and z, but is ${quote(broken.text)}${remedy}`);
}

function commentsOf(lines: Line[]): string[] {
  return lines.filter(({ isComment }) => isComment).map(({ text }) => text.trim());
}
