import { cellsOf } from "../html/scene.js";
import { colourIndexOf, labelColour } from "./colours.js";
import type { Labels } from "./layers.js";
import { bind, makeTexture, UNITS, type Uniforms } from "./program.js";
import type { Space } from "./space.js";
import { over, plus } from "./vectors.js";

const SELECTED = 255;

/** What shaders need to read it. Places are fractions of the whole space. */
export const LABEL_LOOKUP = `
uniform sampler3D labels;
uniform sampler2D palette;
uniform vec3 labelScale;
uniform vec3 labelShift;
const int SELECTED = ${SELECTED};

int colourIndexAt(vec3 place) {
  vec3 own = place * labelScale + labelShift;
  if (any(lessThan(own, vec3(0))) || any(greaterThanEqual(own, vec3(1)))) return 0;
  return int(255.0 * texelFetch(labels, ivec3(own * vec3(textureSize(labels, 0))), 0).r + 0.5);
}

vec3 colourOf(int index) {
  return texelFetch(palette, ivec2(index, 0), 0).rgb;
}`;

/** The card gets a colour index and whether a cell is filled. The true ids, of any size, stay in the layer. */
export class LabelTexture {
  readonly layer: Labels;
  readonly #gl: WebGL2RenderingContext;
  readonly #cells: WebGLTexture;
  readonly #palette: WebGLTexture;
  readonly #placement: Uniforms;
  #uploaded: { readonly selected: Labels["selected"] } | undefined;

  constructor(gl: WebGL2RenderingContext, layer: Labels, space: Space) {
    this.layer = layer;
    this.#gl = gl;
    this.#cells = makeTexture(gl, UNITS.labels, gl.TEXTURE_3D, gl.LINEAR);
    this.#palette = makeTexture(gl, UNITS.palette, gl.TEXTURE_2D, gl.NEAREST);
    const { low, extents } = space.boxOf(layer.grid);
    this.#placement = { labelScale: over(space.extents, extents), labelShift: over(plus(space.low, low, -1), extents) };
  }

  /** Gives the uniforms of `LABEL_LOOKUP`. */
  bind(): Uniforms {
    const gl = this.#gl;
    bind(gl, UNITS.palette, gl.TEXTURE_2D, this.#palette);
    bind(gl, UNITS.labels, gl.TEXTURE_3D, this.#cells);
    if (!this.#uploaded || this.#uploaded.selected !== this.layer.selected) this.#upload();
    return this.#placement;
  }

  #upload(): void {
    const gl = this.#gl;
    const { data, grid, selected } = this.layer;
    const pairs = new Uint8Array(2 * data.length);
    for (let cell = 0, index = 0; cell < data.length; cell++) {
      const label = data[cell];
      if (!label) continue;
      if (cell === 0 || label !== data[cell - 1]) index = label === selected ? SELECTED : colourIndexOf(label);
      pairs[2 * cell] = index;
      pairs[2 * cell + 1] = 255;
    }
    const [width, height, depth] = cellsOf(grid);
    gl.texImage3D(gl.TEXTURE_3D, 0, gl.RG8, width, height, depth, 0, gl.RG, gl.UNSIGNED_BYTE, pairs);

    const indices = [...Array(SELECTED).keys(), colourIndexOf(selected ?? 0)];
    gl.activeTexture(gl.TEXTURE0 + UNITS.palette);
    const colours = Uint8Array.from(indices.flatMap(labelColour));
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB8, indices.length, 1, 0, gl.RGB, gl.UNSIGNED_BYTE, colours);
    this.#uploaded = { selected };
  }
}
