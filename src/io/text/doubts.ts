/** Tables that can be read as points, but may well mean other ones. Each is refused with the way to settle it. */
import { COORDINATES } from "../column-names.js";
import { badLine, FormatError, quote } from "../format-error.js";
import { COMMENT_MARK, parseNumber, readCells, SPACES } from "./cells.js";
import type { TextLayout } from "./layout.js";
import type { TextColumn } from "./rows.js";
import type { Scanner } from "./scanner.js";

const [TAB, COMMA, SEMICOLON] = [9, 44, 59];
/** With these delimiters, a spreadsheet may group thousands with this mark. */
const GROUPED: Record<number, RegExp> = {
  [COMMA]: /^[+-]?[1-9]\d{0,2},\d{3}$/,
  [TAB]: /^[+-]?[1-9]\d{0,2},\d{3}$/,
  [SEMICOLON]: /^[+-]?[1-9]\d{0,2}\.\d{3}$/,
};
/** ImageJ appends the mean, the deviation, the least and the greatest. */
const MOST_SUMMARY_ROWS = 4;

const hasFractions = ({ values }: TextColumn): boolean => values.some((value) => Math.abs(value % 1) > 0);

function peekLine(scanner: Scanner): string {
  const { at, line } = scanner;
  const text = scanner.readLine();
  [scanner.at, scanner.line] = [at, line];
  return text;
}

/** `scanner` is at the first row of points. */
export function refuseDoubtful(scanner: Scanner, layout: TextLayout, columns: readonly TextColumn[]): void {
  const { hasHeader, delimiter, names } = layout;
  const fromX = columns.slice(names.indexOf("x"));
  if (!hasHeader && areNumberedPoints(fromX)) {
    throw new FormatError(
      'its first column looks like point numbers, not x. Add a header row that names the columns, such as "id x y z".',
    );
  }
  if (!hasHeader && startsWithColumnNumbers(columns, peekLine(scanner))) {
    throw badLine(
      scanner.line,
      `is ${quote(peekLine(scanner))}, which may number the columns, as pandas does. If so, replace it with names ` +
        'such as "x,y,z". If it is a point, add such a header row above it',
    );
  }
  if (!hasHeader && delimiter === COMMA && mayBeSplitDecimals(fromX, peekLine(scanner))) {
    throw badLine(
      scanner.line,
      `is ${quote(peekLine(scanner))}, in which some commas may be decimal marks. If they are, divide the cells by ` +
        'semicolons. If not, add a header row such as "x,y,z,red,green,blue"',
    );
  }
  const places = COORDINATES.map((name) => names.indexOf(name));
  const coordinates = places.map((place) => columns[place]);
  refuseSummaryRow(columns, coordinates);
  // Without a header, tabs count as spaces.
  const pattern = GROUPED[delimiter === SPACES && peekLine(scanner).includes("\t") ? TAB : delimiter];
  if (pattern && coordinates.some(mixesWholeAndFractional)) refuseGrouped(scanner, delimiter, places, pattern);
}

/** Surveyors and R put a rising whole number before each position, and differ in the order of what follows. */
function areNumberedPoints([{ values: numbers }, ...rest]: readonly TextColumn[]): boolean {
  return (
    numbers.length > 1 &&
    rest.length >= 3 &&
    !rest[2].texts &&
    numbers.every((number, row) => Number.isInteger(number) && (row === 0 || number > numbers[row - 1])) &&
    rest.slice(0, 2).every(hasFractions)
  );
}

/** pandas heads unnamed columns with 0, 1, 2. Among whole coordinates, that is as likely a point as any. */
function startsWithColumnNumbers(columns: readonly TextColumn[], firstRow: string): boolean {
  const isBare = firstRow.match(/[^\s,;|"]+/g)?.join() === [...columns.keys()].join();
  return isBare && columns.slice(0, 3).some(hasFractions);
}

/** A program that prints decimal commas makes "1,5,2,5,3,5" of three numbers, or "1,5, 2,5, 3" if one is whole. */
function mayBeSplitDecimals(columns: readonly TextColumn[], firstRow: string): boolean {
  if (columns.length > 3 && /\d,\d/.test(firstRow) && /^\s*([+-]?\d+(,\d+)?, +){2}[+-]?\d/.test(firstRow)) return true;
  const isPart = ({ values, texts }: TextColumn, place: number): boolean =>
    !texts && values.every((value) => Number.isInteger(value) && (place % 2 === 0 || value >= 0));
  return columns.length >= 6 && columns.slice(0, 6).every(isPart);
}

function refuseSummaryRow(columns: readonly TextColumn[], coordinates: readonly TextColumn[]): void {
  for (const { values, texts } of columns) {
    const labels = [...(texts?.keys() ?? [])];
    for (let row = Math.max(values.length - MOST_SUMMARY_ROWS, 2); texts && row < values.length; row++) {
      const label = labels[values[row]];
      const count = /^(mean|average):?$/i.test(label) ? row : /^((grand )?totals?|sum):?$/i.test(label) ? 1 : 0;
      const sumsUp = (column: TextColumn): boolean => {
        const expected = column.values.subarray(0, row).reduce((sum, value) => sum + value, 0) / count;
        // A summary is often rounded, at most to whole numbers.
        return Math.abs(column.values[row] - expected) <= 0.5 + 1e-3 * Math.abs(expected);
      };
      if (count > 0 && coordinates.every(sumsUp)) {
        throw new FormatError(`its row ${quote(label)} sums up those above it, and is no point. Remove it.`);
      }
    }
  }
}

function mixesWholeAndFractional(column: TextColumn): boolean {
  return hasFractions(column) && column.values.some(Number.isInteger);
}

/** Refuses coordinates such as 7 and 1,234, unless one of them shows that the mark does not group thousands. */
function refuseGrouped(scanner: Scanner, delimiter: number, places: readonly number[], pattern: RegExp): void {
  const forms = places.map(() => ({ hasPlain: false, grouped: "", line: 0 }));
  for (; !scanner.isDone; scanner.skipLine()) {
    const { line } = scanner;
    const cells = COMMENT_MARK.test(peekLine(scanner)) ? [] : readCells(scanner, delimiter);
    for (const [axis, form] of forms.entries()) {
      const cell = cells[places[axis]] ?? "";
      if (/^[+-]?\d{1,3}$/.test(cell)) form.hasPlain = true;
      else if (pattern.test(cell)) [form.grouped, form.line] = [cell, line];
      else if (Number.isFinite(parseNumber(cell))) return;
    }
  }
  const { grouped, line } = forms.find((form) => form.hasPlain && form.grouped) ?? {};
  if (!grouped || !line) return;
  const readings = `${parseNumber(grouped)} or ${grouped.replace(/[.,]/, "")}`;
  const remedy = "Save the numbers without separators of thousands, or all with the same number of decimals";
  throw badLine(line, `has ${quote(grouped)}, which may mean ${readings}. ${remedy}`);
}
