import type { Triple } from "../html/scene.js";
import { roundBelow } from "../scale-bar.js";
import type { Camera } from "./camera.js";
import { box, element } from "./dom.js";
import { AXES, along, dot } from "./vectors.js";

const LONGEST_BAR = 110;
const TRIAD = { length: 20, inset: 36, colours: ["#f2837b", "#86d68d", "#7db4ff"] };

/** A window onto the stage's canvas, with its title, its scale bar and a sheet for lines. */
export class Panel {
  readonly element: HTMLElement;
  readonly header: HTMLElement;
  readonly camera: Camera;
  /** In CSS pixels, and 0 while it is hidden. */
  width = 0;
  height = 0;
  /** Left, top, width and height in pixels of the canvas. */
  area: readonly number[] = [0, 0, 0, 0];
  readonly #bar = box("scale-bar");
  readonly #sheet = element("canvas").getContext("2d") as CanvasRenderingContext2D;
  readonly #unit: string;

  constructor(title: string, camera: Camera, unit: string) {
    this.camera = camera;
    this.#unit = unit;
    this.header = element("header", {}, element("h2", {}, title));
    const properties = { className: "panel", ariaLabel: title };
    this.element = element("section", properties, this.#sheet.canvas, this.header, this.#bar);
  }

  measure(canvas: DOMRect): void {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    [this.width, this.height] = [width, height];
    this.area = [left - canvas.left, top - canvas.top, width, height].map((length) =>
      Math.round(length * devicePixelRatio),
    );
  }

  matrix(depth: number, origin: Triple, unit?: Triple): Float32Array {
    return this.camera.matrix(this.width, this.height, depth, origin, unit);
  }

  /** Wipes the sheet, and fits the scale bar to the zoom. */
  refresh(): void {
    const { scale } = this.camera;
    const length = roundBelow(LONGEST_BAR / scale);
    this.#bar.style.width = `${length * scale}px`;
    this.#bar.textContent = `${length} ${this.#unit}`.trim();
    const sheet = this.#sheet;
    [, , sheet.canvas.width, sheet.canvas.height] = this.area;
    sheet.scale(devicePixelRatio, devicePixelRatio);
    sheet.translate(this.width / 2, this.height / 2);
  }

  /** Each line is x and y of one end, then of the other. */
  stroke(colour: string, lines: readonly (readonly number[])[]): void {
    const sheet = this.#sheet;
    sheet.strokeStyle = colour;
    sheet.beginPath();
    for (const [fromX, fromY, toX, toY] of lines) {
      sheet.moveTo(fromX, fromY);
      sheet.lineTo(toX, toY);
    }
    sheet.stroke();
  }

  /** Which way the axes run, in the lower right corner. */
  drawTriad(): void {
    const [x, y] = [this.width / 2 - TRIAD.inset, this.height / 2 - TRIAD.inset];
    Object.assign(this.#sheet, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    for (const axis of AXES) {
      const [right, down] = [this.camera.right, this.camera.down].map((side) => TRIAD.length * dot(side, along(axis)));
      if (Math.hypot(right, down) < 2) continue;
      const beyond = 1 + 7 / Math.hypot(right, down);
      this.stroke(TRIAD.colours[axis], [[x, y, x + right, y + down]]);
      this.#sheet.fillStyle = TRIAD.colours[axis];
      this.#sheet.fillText("xyz"[axis], x + beyond * right, y + beyond * down);
    }
  }
}
