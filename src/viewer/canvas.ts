import { encodePng } from "./png.js";

export type Colour = readonly [red: number, green: number, blue: number];

/** An RGB picture in host memory. */
export class Canvas {
  readonly data: Uint8ClampedArray;

  constructor(
    readonly height: number,
    readonly width: number,
    backgroundGrey: number,
  ) {
    this.data = new Uint8ClampedArray(3 * height * width).fill(backgroundGrey);
  }

  setGrey(y: number, x: number, level: number): void {
    const first = 3 * (y * this.width + x);
    this.data[first] = level;
    this.data[first + 1] = level;
    this.data[first + 2] = level;
  }

  blend(y: number, x: number, colour: Colour, opacity: number): void {
    const first = 3 * (y * this.width + x);
    for (let channel = 0; channel < 3; channel++) {
      this.data[first + channel] += opacity * (colour[channel] - this.data[first + channel]);
    }
  }

  fillGrey(top: number, left: number, height: number, width: number, level: number): void {
    for (let y = top; y < top + height; y++) {
      for (let x = left; x < left + width; x++) this.setGrey(y, x, level);
    }
  }

  toPng(): Promise<Uint8Array> {
    return encodePng(this.data, this.height, this.width);
  }
}
