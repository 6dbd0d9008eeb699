import { type CheckedCloud, singleLines } from "../checked-cloud.js";
import { respell } from "../column-names.js";
import { areWholeWithin, type Column, splitColumn } from "../columns.js";
import { encodeText } from "../csv.js";
import { type CellWriter, encodeLines, encodeTextRows, numberWriter } from "./encode-rows.js";

/** A header row, and no comments, which spreadsheets would take for rows. */
export function encodeCsvPoints(cloud: CheckedCloud, _encoding: string, losses: string[]): Iterable<Uint8Array> {
  return encodeTable(cloud, losses, ",", encodeText, (names) => [names]);
}

/** The names are a comment, and there only if the rows alone would not do. */
export function encodeXyz(cloud: CheckedCloud, _encoding: string, losses: string[]): Iterable<Uint8Array> {
  const encodeWord = (text: string): string => encodeText(text).replace(/^(?!")(|.*\s.*)$/s, '"$1"');
  return encodeTable(cloud, losses, " ", encodeWord, (names) => {
    const comments = singleLines(cloud.header.comments);
    const startsLikeHeader = cloud.columns.every(({ values }, place) => values[0] === place);
    const needsNames = cloud.columns.length > 3 || cloud.count === 0 || comments.length > 0 || startsLikeHeader;
    return [...comments, ...(needsNames ? [names] : [])].map((text) => `# ${text}`);
  });
}

function encodeTable(
  { count, columns, header: { texts = {} } }: CheckedCloud,
  losses: string[],
  separator: string,
  encodeCell: (text: string) => string,
  headerLines: (names: string) => string[],
): Iterable<Uint8Array> {
  function cellWriter(column: Column): CellWriter {
    const { name, values } = column;
    if (!Object.hasOwn(texts, name)) return numberWriter(column);
    if (!areWholeWithin(values, 0, texts[name].length - 1)) {
      losses.push(`the text of ${name} (written as numbers)`);
      return numberWriter(column);
    }
    const cells = texts[name].map(encodeCell);
    return (row) => cells[Number(values[row])];
  }
  const parts = columns.flatMap(splitColumn);
  const writers = parts.map(cellWriter);
  const names = respell(parts, losses, (name) => name.replace(/[\r\n]+/g, " ")).map(({ name }) => encodeCell(name));
  return (function* () {
    yield encodeLines(headerLines(names.join(separator)));
    yield* encodeTextRows(count, writers, separator);
  })();
}
