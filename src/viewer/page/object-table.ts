import type { TypedArray } from "../../dtype.js";
import type { Table } from "../html/scene.js";
import { colourIndexOf, labelColour } from "./colours.js";
import { box, element } from "./dom.js";
import { clamp, formatNumber } from "./numbers.js";
import { unpack } from "./unpack.js";

type Cells = TypedArray | string[];

/** As in style.css. */
const ROW_PIXELS = 24;
/** Browsers refuse taller elements, so a longer table scrolls faster instead. */
const MOST_PIXELS = 8e6;
const LEADING_COLUMNS = 3;
const [CHARACTER_PIXELS, PADDING_PIXELS] = [7.2, 16];

/** Only the rows in sight exist as elements, so that their number does not matter. */
export class ObjectTable {
  readonly table: Table;
  readonly element: HTMLElement;
  /** That of its first few columns, in pixels. */
  readonly leadingWidth: number;
  onChoose: (row: number) => void = () => {};
  readonly #columns: ReadonlyMap<string, Cells>;
  readonly #headers: HTMLElement[];
  readonly #body = element("div", { role: "rowgroup" });
  readonly #order: Uint32Array;
  #chosen = -1;

  static async load(table: Table): Promise<ObjectTable> {
    const columns = new Map<string, Cells>();
    for (const { name, cells } of table.columns) columns.set(name, Array.isArray(cells) ? cells : await unpack(cells));
    return new ObjectTable(table, columns);
  }

  private constructor(table: Table, columns: ReadonlyMap<string, Cells>) {
    this.table = table;
    this.#columns = columns;
    this.#order = new Uint32Array(table.count).map((_, row) => row);
    this.#headers = [...columns].map(([name, cells], place) =>
      element("button", { role: "columnheader", title: name, onclick: () => this.#sortBy(place, cells) }, name),
    );
    const sheet = box("sheet", box("window", element("div", { role: "row" }, ...this.#headers), this.#body));
    sheet.style.height = `${Math.min((table.count + 1) * ROW_PIXELS, MOST_PIXELS)}px`;
    const widths = [...columns].map(([name, cells]) => widthOf(name, cells));
    sheet.style.setProperty("--columns", widths.map((width) => `${width}px`).join(" "));
    this.leadingWidth = widths.slice(0, LEADING_COLUMNS).reduce((sum, width) => sum + width);
    this.element = element("div", { role: "grid", ariaLabel: table.name, tabIndex: 0 }, sheet);
    this.element.onscroll = () => this.#fill();
    this.element.onkeydown = (event) => {
      const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!direction || table.count === 0) return;
      event.preventDefault();
      this.#choose(this.#order[clamp(this.#order.indexOf(this.#chosen) + direction, 0, table.count - 1)]);
    };
    new ResizeObserver(() => this.#fill()).observe(this.element);
  }

  cell(name: string, row: number): number | bigint | string | undefined {
    return this.#columns.get(name)?.[row];
  }

  /** Marks the row of a label, and scrolls to it. */
  reveal(label: number | bigint | undefined): void {
    const labels: Iterable<unknown> = this.#columns.get("label") ?? [];
    this.#mark(label === undefined ? -1 : [...labels].findIndex((cell) => String(cell) === String(label)));
  }

  #choose(row: number): void {
    this.#mark(row);
    this.onChoose(row);
  }

  #mark(row: number): void {
    this.#chosen = row;
    const place = this.#order.indexOf(row);
    const { first, count, pixelsPerRow } = this.#inSight();
    if (row >= 0 && (place < first || place >= first + count)) {
      this.element.scrollTop = (place < first ? place : place - count + 1) * pixelsPerRow;
    }
    this.#fill();
  }

  #inSight(): { first: number; count: number; pixelsPerRow: number } {
    const { clientHeight, scrollHeight, scrollTop } = this.element;
    const count = clamp(Math.floor(clientHeight / ROW_PIXELS) - 1, 0, this.table.count);
    const pixelsPerRow = (scrollHeight - clientHeight) / (this.table.count - count) || ROW_PIXELS;
    return { first: Math.round(scrollTop / pixelsPerRow), count, pixelsPerRow };
  }

  #fill(): void {
    const { first, count } = this.#inSight();
    this.#body.replaceChildren(...Array.from(this.#order.subarray(first, first + count), (row) => this.#makeRow(row)));
  }

  #makeRow(row: number): HTMLElement {
    const cells = [...this.#columns].map(([name, values]) => {
      const [value, text] = [values[row], textAt(values, row)];
      const cell = element("span", { role: "gridcell", title: text }, text);
      if (name === "label" && typeof value !== "string" && this.table.labels >= 0) {
        cell.style.setProperty("--swatch", `rgb(${labelColour(colourIndexOf(value))})`);
      }
      return cell;
    });
    const onclick = (): void => this.#choose(row);
    return element("div", { role: "row", ariaSelected: `${row === this.#chosen}`, onclick }, ...cells);
  }

  /** Ascending, and descending the second time. NaN comes last either way. */
  #sortBy(place: number, cells: Cells): void {
    const sign = this.#headers[place].ariaSort === "ascending" ? -1 : 1;
    for (const header of this.#headers) header.ariaSort = null;
    this.#headers[place].ariaSort = sign > 0 ? "ascending" : "descending";
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    const byValue = (a: number, b: number): number =>
      cells[a] < cells[b]
        ? -sign
        : cells[a] > cells[b]
          ? sign
          : Number(Number.isNaN(cells[a])) - Number(Number.isNaN(cells[b]));
    const order = Array.isArray(cells) ? (a: number, b: number) => sign * compare(cells[a], cells[b]) : byValue;
    this.#order.sort((a, b) => order(a, b) || a - b);
    this.element.scrollTop = 0;
    this.#fill();
  }
}

function textAt(cells: Cells, row: number): string {
  const value = cells[row];
  return typeof value === "string" ? value : formatNumber(value, cells instanceof Float32Array ? 6 : 12);
}

function widthOf(name: string, cells: Cells): number {
  const samples = Math.min(cells.length, 100);
  const lengthAt = (_: unknown, place: number): number =>
    textAt(cells, cells.length - 1 - Math.floor((place * cells.length) / samples)).length;
  const longest = Math.max(name.length, ...Array.from({ length: samples }, lengthAt).map((length) => length + 1));
  // Labels need room for their colour too.
  return Math.min(longest, 40) * CHARACTER_PIXELS + PADDING_PIXELS * (name === "label" ? 2 : 1);
}
