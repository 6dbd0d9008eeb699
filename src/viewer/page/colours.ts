/** Colours are red, green and blue from 0 to 255. */

import { cmapper } from "@niivue/niivue";
import { scatter } from "../html/scatter.js";
import { COLORMAPS, type Colormap, type Triple } from "../html/scene.js";

export const POINT_COLOURS: Record<string, Triple> = {
  white: [255, 255, 255],
  orange: [255, 190, 125],
  blue: [135, 200, 255],
  green: [140, 235, 150],
  pink: [255, 140, 200],
  yellow: [255, 230, 90],
};

/** The colour maps that run from black to one colour. The others are NiiVue's. */
const RAMPS: Partial<Record<Colormap, Triple>> = {
  gray: [255, 255, 255],
  green: [0, 255, 0],
  magenta: [255, 0, 255],
  cyan: [0, 255, 255],
  yellow: [255, 255, 0],
  red: [255, 0, 0],
  blue: [0, 0, 255],
};

/** A prime, so that ids which differ only in their high bits still differ in colour. */
const LABEL_COLOURS = 251;

export function isRamp(name: Colormap): boolean {
  return name in RAMPS;
}

/** Teaches NiiVue the ramps, and makes its own maps opaque at their low end. */
export function registerColormaps(): void {
  for (const name of COLORMAPS) {
    const [R, G, B] = (RAMPS[name] ?? []).map((end) => [0, end]);
    const map = isRamp(name) ? { R, G, B, I: [0, 255] } : cmapper.colormapFromKey(name);
    cmapper.addColormap(name, { ...map, A: map.R.map(() => 255) });
  }
}

/** 256 colours, each followed by an alpha. */
export function tableOf(name: Colormap): Uint8ClampedArray {
  return cmapper.colormap(name);
}

/** From 1 to 251, and 0 for the background. */
export function colourIndexOf(label: number | bigint): number {
  if (!label) return 0;
  const rest = typeof label === "bigint" ? Number(label % BigInt(LABEL_COLOURS)) : Math.floor(label) % LABEL_COLOURS;
  return rest > 0 ? rest : rest + LABEL_COLOURS;
}

/** Consecutive indices lie far apart on the colour wheel. */
export function labelColour(index: number): Triple {
  const hue = 6 * scatter(index);
  const [saturation, brightness] = [[0.85, 0.65, 0.5][index % 3], [255, 235, 255, 215][index % 4]];
  return [5, 3, 1].map((phase) => {
    const sector = (phase + hue) % 6;
    return Math.round(brightness * (1 - saturation * Math.max(Math.min(sector, 4 - sector, 1), 0)));
  });
}
