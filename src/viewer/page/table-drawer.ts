/** The tables beside the stage, and their ties to the labels. */
import { box, element, menu } from "./dom.js";
import type { Labels, LoadedLayer } from "./layers.js";
import { clamp } from "./numbers.js";
import type { ObjectTable } from "./object-table.js";
import { findObject } from "./probing.js";
import type { VolumeView } from "./volume-view.js";

const SCROLL_BAR_PIXELS = 12;

export function tableDrawer(tables: readonly ObjectTable[]): HTMLElement {
  const [count, holder] = [element("i"), box("table")];
  const show = ({ table, element }: ObjectTable): void => {
    count.textContent = `${table.count.toLocaleString("en")} ${table.count === 1 ? "row" : "rows"}`;
    holder.replaceChildren(element);
  };
  show(tables[0]);
  const names = tables.map(({ table }) => table.name);
  const title =
    names.length > 1 ? menu("Table", names, names[0], (_, place) => show(tables[place])) : element("b", {}, names[0]);
  const grip = box("grip");
  const drawer = box("drawer", grip, element("header", {}, title, count), holder);
  drawer.style.width = `${clamp(tables[0].leadingWidth + SCROLL_BAR_PIXELS, 200, 360)}px`;
  grip.onpointerdown = (event) => {
    event.preventDefault();
    grip.setPointerCapture(event.pointerId);
  };
  grip.onpointermove = ({ pointerId, clientX }) => {
    if (grip.hasPointerCapture(pointerId)) drawer.style.width = `${innerWidth - clientX}px`;
  };
  return drawer;
}

/** A click on a row jumps to its object, and one on an object finds its row. */
export function connect(tables: readonly ObjectTable[], view: VolumeView, layers: readonly LoadedLayer[]): void {
  view.onPick = (layer, label) => {
    for (const table of tables) if (layers[table.table.labels] === layer) table.reveal(label);
  };
  for (const table of tables) {
    const layer = layers[table.table.labels] as Labels | undefined;
    table.onChoose = (row) => {
      const stated = [..."xyz"].map((axis) => Number(table.cell(`centroid_${axis}`, row) ?? (axis === "z" ? 0 : NaN)));
      const centroid = stated.every(Number.isFinite) ? stated : undefined;
      const label = layer && asLabelOf(layer, String(table.cell("label", row)));
      const point = layer && label ? findObject(layer, label, centroid) : centroid;
      if (layer) view.select(layer, label);
      if (point) view.jumpTo(point);
    };
  }
}

function asLabelOf({ data }: Labels, text: string): number | bigint | undefined {
  if (!/^-?\d+$/.test(text)) return undefined;
  return typeof data[0] === "bigint" ? BigInt(text) : Number(text);
}
