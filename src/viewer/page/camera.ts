import type { Triple } from "../html/scene.js";
import { clamp } from "./numbers.js";
import { cross, dot, plus, turned, ZERO } from "./vectors.js";

const RADIANS_PER_PIXEL = 0.008;
const [LEAST_ZOOM, MOST_ZOOM] = [1 / 50, 2000];

/** What a camera looks at, and how closely. The three slices share one. */
export class Focus {
  centre: Triple;
  /** CSS pixels for each unit of length, when all is in sight. */
  fit = 1;
  zoom = 1;

  constructor(centre: Triple) {
    this.centre = centre;
  }
}

/** It has no perspective, so one scale bar holds at all depths. Pixels count from the middle of its panel. */
export class Camera {
  readonly focus: Focus;
  right: Triple;
  down: Triple;
  readonly #home: readonly Triple[];

  constructor(focus: Focus, right: Triple, down: Triple) {
    this.focus = focus;
    this.right = right;
    this.down = down;
    this.#home = [focus.centre, right, down];
  }

  get forward(): Triple {
    return cross(this.right, this.down);
  }

  get scale(): number {
    return this.focus.fit * this.focus.zoom;
  }

  reset(): void {
    [this.focus.centre, this.right, this.down] = this.#home;
    this.focus.zoom = 1;
  }

  pixelOf(point: Triple): [number, number] {
    const offset = plus(point, this.focus.centre, -1);
    return [dot(offset, this.right) * this.scale, dot(offset, this.down) * this.scale];
  }

  pointAt(x: number, y: number): Triple {
    return plus(plus(this.focus.centre, this.right, x / this.scale), this.down, y / this.scale);
  }

  pan(x: number, y: number): void {
    this.focus.centre = this.pointAt(-x, -y);
  }

  /** The point at that pixel stays there. */
  zoomBy(factor: number, x: number, y: number): void {
    this.pan(-x, -y);
    this.focus.zoom = clamp(this.focus.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    this.pan(x, y);
  }

  /** The near side follows the pointer. */
  turn(x: number, y: number): void {
    [this.right] = turned(this.right, this.forward, -x * RADIANS_PER_PIXEL);
    [this.down] = turned(this.down, this.forward, -y * RADIANS_PER_PIXEL);
  }

  /** From offsets to WebGL's clip space. The large terms cancel here, in float64. `depth` is how far it sees. */
  matrix(width: number, height: number, depth: number, origin: Triple = ZERO, unit: Triple = [1, 1, 1]): Float32Array {
    const shift = plus(origin, this.focus.centre, -1);
    const rows = [this.right, this.down, this.forward];
    const factors = [(2 * this.scale) / width, (-2 * this.scale) / height, 1 / depth];
    return new Float32Array(16).map((_, place) => {
      const [column, row] = [place >> 2, place & 3];
      if (row === 3) return Number(column === 3);
      return factors[row] * (column === 3 ? dot(rows[row], shift) : rows[row][column] * unit[column]);
    });
  }
}
