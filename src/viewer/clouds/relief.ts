/** A cloud's front surface as a lit relief, in which noise shows as roughness. */
import type { Positions } from "../../points/origin.js";
import type { Canvas } from "../canvas.js";
import { type Frame, project } from "./framing.js";

/** Points further than this many splat radii behind the front belong to another surface. */
const SURFACE_DEPTH = 4;
/** Rightwards, downwards and towards the eye. */
const LIGHT = [-0.45, -0.55, 0.7];
const [SHADOW_GREY, LIT_GREY] = [60, 245];

export interface Relief {
  readonly size: number;
  /** For each pixel, in pixels. NaN where there is no point. */
  readonly heights: Float64Array;
}

/** Each point covers a disc of `radius` pixels, and the discs at the front blend. */
export function reliefOf(positions: Positions, frame: Frame, size: number, radius: number): Relief {
  const splat = (cover: (pixel: number, height: number, weight: number) => void): void =>
    project(positions, frame, size, (x, y, height) => {
      for (let row = Math.max(Math.round(y - radius), 0); row < Math.min(y + radius - 0.5, size); row++) {
        for (let column = Math.max(Math.round(x - radius), 0); column < Math.min(x + radius - 0.5, size); column++) {
          const nearness = 1 - ((row + 0.5 - y) ** 2 + (column + 0.5 - x) ** 2) / radius ** 2;
          if (nearness > 0) cover(row * size + column, height, nearness * nearness);
        }
      }
    });

  const front = new Float64Array(size * size).fill(-Infinity);
  splat((pixel, height) => {
    front[pixel] = Math.max(front[pixel], height);
  });
  const [sums, weights] = [new Float64Array(front.length), new Float64Array(front.length)];
  splat((pixel, height, weight) => {
    if (height < front[pixel] - SURFACE_DEPTH * radius) return;
    sums[pixel] += weight * height;
    weights[pixel] += weight;
  });
  return { size, heights: sums.map((sum, pixel) => sum / weights[pixel]) };
}

export function drawRelief(canvas: Canvas, top: number, left: number, { size, heights }: Relief): void {
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const pixel = row * size + column;
      if (Number.isNaN(heights[pixel])) continue;
      const [slopeX, slopeY] = [1, size].map(
        (step) => heights[pixel + step] - heights[pixel] || heights[pixel] - heights[pixel - step] || 0,
      );
      const lit = (LIGHT[2] - LIGHT[0] * slopeX - LIGHT[1] * slopeY) / Math.hypot(slopeX, slopeY, 1);
      canvas.setGrey(top + row, left + column, SHADOW_GREY + (LIT_GREY - SHADOW_GREY) * Math.max(lit, 0));
    }
  }
}
