/** Points as discs. NiiVue would make a mesh of each, and show it in every slice. */
import { chooseLimits, rangeOf } from "../html/levels.js";
import { POINT_COLOURS, tableOf } from "./colours.js";
import type { Points } from "./layers.js";
import { clamp } from "./numbers.js";
import type { Panel } from "./panel.js";
import { compile, use } from "./program.js";
import { along, times, ZERO } from "./vectors.js";

const VERTEX = `
layout(location = 0) in vec3 offset;
layout(location = 1) in vec3 ownColour;
uniform mat4 matrix;
uniform vec4 slab;
uniform float size;
out vec3 tint;

void main() {
  float away = abs(dot(slab, vec4(offset, 1)));
  gl_Position = away < 1.0 ? matrix * vec4(offset, 1) : vec4(2, 2, 2, 1);
  gl_Position.z = clamp(gl_Position.z, -0.99, 0.99);
  gl_PointSize = size * (1.0 - 0.6 * away * away);
  tint = ownColour;
}`;

const FRAGMENT = `
uniform float opacity, hasRim;
in vec3 tint;
out vec4 colour;

void main() {
  float radius = 2.0 * length(gl_PointCoord - 0.5);
  if (radius > 1.0) discard;
  colour = vec4(tint * (1.0 - 0.85 * hasRim * smoothstep(0.55, 0.8, radius)), opacity);
}`;

export interface Drawing {
  /** In CSS pixels, before the layer's own factor. */
  readonly size: number;
  /** A dark edge, which sets them off from an image. */
  readonly hasRim?: boolean;
  readonly depth?: number;
  /** Only the points within `reach` of this position are drawn, the further ones smaller. */
  readonly slab?: { readonly axis: number; readonly position: number; readonly reach: number };
}

export class PointSprites {
  readonly layer: Points;
  readonly #gl: WebGL2RenderingContext;
  readonly #program: WebGLProgram;
  readonly #attributes: WebGLVertexArrayObject;
  readonly #colours: WebGLBuffer;
  #colouring = "";

  constructor(gl: WebGL2RenderingContext, layer: Points) {
    this.layer = layer;
    this.#gl = gl;
    this.#program = compile(gl, VERTEX, FRAGMENT);
    this.#attributes = gl.createVertexArray();
    this.#colours = gl.createBuffer();
    gl.bindVertexArray(this.#attributes);
    for (const [place, buffer] of [this.#colours, gl.createBuffer()].entries()) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.enableVertexAttribArray(1 - place);
      gl.vertexAttribPointer(1 - place, 3, place === 0 ? gl.UNSIGNED_BYTE : gl.FLOAT, place === 0, 0, 0);
    }
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(layer.data), gl.STATIC_DRAW);
    gl.bindVertexArray(null);
  }

  draw(panel: Panel, { size, hasRim = false, depth = Infinity, slab }: Drawing): void {
    const gl = this.#gl;
    const { origin, opacity, data, colouring } = this.layer;
    if (colouring !== this.#colouring) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#colours);
      gl.bufferData(gl.ARRAY_BUFFER, coloursOf(this.layer), gl.STATIC_DRAW);
      this.#colouring = colouring;
    }
    use(gl, this.#program, {
      matrix: panel.matrix(depth, origin),
      slab: slab ? times([...along(slab.axis), origin[slab.axis] - slab.position], 1 / slab.reach) : [...ZERO, 0],
      size: size * this.layer.size * devicePixelRatio,
      opacity,
      hasRim,
    });
    gl.bindVertexArray(this.#attributes);
    gl.drawArrays(gl.POINTS, 0, data.length / 3);
    gl.bindVertexArray(null);
  }
}

function coloursOf({ colouring, data, rgb, intensity }: Points): Uint8Array {
  if (colouring === "own colours" && rgb) return rgb;
  const colours = new Uint8Array(data.length);
  const plain = POINT_COLOURS[colouring];
  if (plain) return colours.map((_, place) => plain[place % 3]);
  const values =
    (colouring === "intensity" && intensity) || new Float32Array(data.length / 3).map((_, row) => data[3 * row + 2]);
  const [low, high] = chooseLimits(values, rangeOf(values), 0);
  const table = tableOf("viridis");
  const levelOf = (row: number): number => Math.round(255 * clamp((values[row] - low) / (high - low) || 0, 0, 1));
  return colours.map((_, place) => table[4 * levelOf(Math.floor(place / 3)) + (place % 3)]);
}
