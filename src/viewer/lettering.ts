/** Just enough of a font for the titles, the scale bar and the histogram. */
import type { Canvas } from "./canvas.js";

/** Rows from the top. Digits stand on the seventh; descenders reach the ninth. */
const GLYPHS: Readonly<Record<string, string>> = {
  "0": ".###. #...# #...# #...# #...# #...# .###.",
  "1": "..#.. .##.. ..#.. ..#.. ..#.. ..#.. .###.",
  "2": ".###. #...# ....# ...#. ..#.. .#... #####",
  "3": "####. ....# ....# .###. ....# ....# ####.",
  "4": "...#. ..##. .#.#. #..#. ##### ...#. ...#.",
  "5": "##### #.... ####. ....# ....# #...# .###.",
  "6": ".###. #.... #.... ####. #...# #...# .###.",
  "7": "##### ....# ...#. ..#.. .#... .#... .#...",
  "8": ".###. #...# #...# .###. #...# #...# .###.",
  "9": ".###. #...# #...# .#### ....# ....# .###.",
  ",": "..... ..... ..... ..... ..... ..... ..#.. .#...",
  "=": "..... ..... ..... ##### ..... #####",
  "-": "..... ..... ..... ..... .###.",
  ".": "..... ..... ..... ..... ..... ..... ..#..",
  a: "..... ..... .###. ....# .#### #...# .####",
  c: "..... ..... .#### #.... #.... #.... .####",
  d: "....# ....# .#### #...# #...# #...# .####",
  e: "..... ..... .###. #...# ##### #.... .####",
  i: "..#.. ..... .##.. ..#.. ..#.. ..#.. .###.",
  m: "..... ..... ##.#. #.#.# #.#.# #.#.# #.#.#",
  n: "..... ..... ####. #...# #...# #...# #...#",
  p: "..... ..... ####. #...# #...# #...# ####. #.... #....",
  r: "..... ..... #.### ##... #.... #.... #....",
  t: ".#... .#... ####. .#... .#... .#... ..###",
  x: "..... ..... #...# .#.#. ..#.. .#.#. #...#",
  y: "..... ..... #...# #...# #...# #...# .#### ....# .###.",
  z: "..... ..... ##### ...#. ..#.. .#... #####",
  µ: "..... ..... #...# #...# #...# #..## ###.# #.... #....",
  " ": "",
};

const DOT = 2;
const ADVANCE = 6 * DOT;
export const TEXT_HEIGHT = 9 * DOT;
export const INK = 220;

export function canDraw(text: string): boolean {
  return [...text].every((letter) => letter in GLYPHS);
}

export function textWidth(text: string): number {
  return text.length * ADVANCE;
}

export function drawText(canvas: Canvas, top: number, left: number, text: string): void {
  for (const [place, letter] of [...text].entries()) {
    for (const [row, dots] of GLYPHS[letter].split(" ").entries()) {
      for (const [column, dot] of [...dots].entries()) {
        if (dot === "#") canvas.fillGrey(top + row * DOT, left + place * ADVANCE + column * DOT, DOT, DOT, INK);
      }
    }
  }
}
