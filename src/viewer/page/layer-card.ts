/** The controls of one layer. */
import { COLORMAPS, type Range } from "../html/scene.js";
import { box, element, menu, slider } from "./dom.js";
import { colouringsOf, type Image, LABEL_STYLES, type LoadedLayer } from "./layers.js";
import { clamp, formatNumber } from "./numbers.js";

const SLIDER_STEPS = 1000;
/** One hot pixel would otherwise squeeze all useful limits into the first step of a slider. */
const MOST_SLIDER_SPAN = 4;

export function layerCard(layer: LoadedLayer, changed: () => void): HTMLElement {
  const setter =
    <Layer, Name extends keyof Layer>(target: Layer, name: Name) =>
    (value: Layer[Name]): void => {
      target[name] = value;
      changed();
    };
  const visible = element("input", { type: "checkbox", checked: layer.visible });
  visible.onchange = () => setter(layer, "visible")(visible.checked);
  const detail = layer.kind === "points" ? layer.count.toLocaleString("en") : layer.kind;
  const title = element(
    "label",
    { title: layer.name },
    visible,
    element("b", {}, layer.name),
    element("i", {}, detail),
  );

  const rows = [row("Opacity", slider("Opacity", [0, 1, 0.01], layer.opacity, setter(layer, "opacity")))];
  if (layer.kind === "image") {
    rows.push(...contrastRows(layer, setter(layer, "contrast")));
    rows.push(row("Colour map", menu("Colour map", COLORMAPS, layer.colormap, setter(layer, "colormap"))));
  } else if (layer.kind === "labels") {
    rows.push(row("Style", menu("Style", LABEL_STYLES, layer.style, setter(layer, "style"))));
  } else {
    rows.push(row("Size", slider("Size", [0.2, 3, 0.05], layer.size, setter(layer, "size"))));
    rows.push(row("Colour", menu("Colour", colouringsOf(layer), layer.colouring, setter(layer, "colouring"))));
  }
  return element("section", { className: "layer", role: "group", ariaLabel: layer.name }, title, ...rows);
}

function row(name: string, ...controls: HTMLElement[]): HTMLElement {
  return box("setting", element("span", {}, name), ...controls);
}

/** Two thumbs on one track, and the limits as numbers, which may lie beyond it. */
function contrastRows(layer: Image, change: (limits: Range) => void): HTMLElement[] {
  const [firstLow, firstHigh] = layer.contrast;
  const slack = MOST_SLIDER_SPAN * (firstHigh - firstLow);
  const start = Math.min(Math.max(layer.range[0], firstLow - slack), firstLow);
  const step = (Math.max(Math.min(layer.range[1], firstHigh + slack), firstHigh) - start) / SLIDER_STEPS;
  const digits = (value: number): number => clamp(Math.ceil(Math.log10(Math.abs(value) / step)), 3, 15);

  const setLimit = (end: number, value: number): void => {
    const [low, high] = layer.contrast.with(end, value);
    if (Number.isFinite(value)) change(low < high ? [low, high] : end === 0 ? [low, low + step] : [high - step, high]);
    show();
  };
  const names = ["Low", "High"];
  const thumbs = names.map((name, end) =>
    slider(`${name} contrast`, [0, SLIDER_STEPS, 1], 0, (steps) => setLimit(end, start + steps * step)),
  );
  const fields = names.map((name, end) => {
    const field = element("input", { type: "number", step: "any", ariaLabel: `${name} limit` });
    field.onchange = () => setLimit(end, field.valueAsNumber);
    return field;
  });
  const show = (): void => {
    for (const [end, value] of layer.contrast.entries()) {
      thumbs[end].valueAsNumber = (value - start) / step;
      fields[end].value = formatNumber(value, digits(value));
    }
  };
  show();
  return [row("Contrast", box("thumbs", ...thumbs)), row("", ...fields)];
}
