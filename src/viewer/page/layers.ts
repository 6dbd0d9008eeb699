/** The layers with their values, and the settings that their controls change. */
import type { TypedArray } from "../../dtype.js";
import type { NumberArray } from "../../io/columns.js";
import type { Positions } from "../../points/origin.js";
import type { ImageLayer, LabelLayer, Layer, PointLayer } from "../html/scene.js";
import { POINT_COLOURS } from "./colours.js";
import { unpack } from "./unpack.js";

type Adjustable<T> = { -readonly [Name in keyof T]: T[Name] };

export const LABEL_STYLES = ["tinted", "outlines", "filled"] as const;

export interface Image extends Adjustable<ImageLayer> {
  readonly data: NumberArray;
}

export interface Labels extends Adjustable<LabelLayer> {
  readonly data: TypedArray;
  style: (typeof LABEL_STYLES)[number];
  selected?: number | bigint;
}

export interface Points extends Adjustable<PointLayer> {
  readonly data: Positions;
  readonly rgb?: Uint8Array;
  readonly intensity?: Float32Array;
  /** One of `colouringsOf`. */
  colouring: string;
  /** A factor on their usual size. */
  size: number;
}

export type LoadedLayer = Image | Labels | Points;

export function colouringsOf({ rgb, intensity }: Points): string[] {
  return [
    ...(rgb ? ["own colours"] : []),
    ...Object.keys(POINT_COLOURS),
    "height",
    ...(intensity ? ["intensity"] : []),
  ];
}

/** They take the plain colours in turn, from `firstColour`. */
export function loadPoints(layers: readonly PointLayer[], firstColour: number): Promise<Points[]> {
  const plain = Object.keys(POINT_COLOURS);
  return Promise.all(
    layers.map(async (layer, place) => ({
      ...layer,
      data: await unpack<Positions>(layer.offsets),
      rgb: layer.colours && (await unpack<Uint8Array>(layer.colours)),
      intensity: layer.intensities && (await unpack<Float32Array>(layer.intensities)),
      colouring: layer.colours ? "own colours" : plain[(firstColour + place) % plain.length],
      size: 1,
    })),
  );
}

/** In the same order, since points come last. */
export async function loadLayers(layers: readonly Layer[]): Promise<LoadedLayer[]> {
  const loaded: LoadedLayer[] = [];
  for (const layer of layers) {
    if (layer.kind === "image") loaded.push({ ...layer, data: await unpack<NumberArray>(layer.values) });
    if (layer.kind !== "labels") continue;
    // Further labels are outlines, so that the first show through.
    const style = loaded.some(({ kind }) => kind === "labels")
      ? "outlines"
      : layers.some(({ kind }) => kind === "image")
        ? "tinted"
        : "filled";
    loaded.push({ ...layer, data: await unpack(layer.values), style });
  }
  const points = layers.filter((layer) => layer.kind === "points");
  return [...loaded, ...(await loadPoints(points, 0))];
}
