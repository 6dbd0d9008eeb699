/** Eye-dome lighting: a point is darker the further it lies behind its neighbours, so shape shows without normals. */
import type { Panel } from "./panel.js";
import { compile, makeTexture, UNITS, use, WHOLE_PANEL } from "./program.js";

const FRAGMENT = `
uniform sampler2D colours, depths;
uniform float reach, pixelsDeep;
out vec4 colour;

void main() {
  ivec2 here = ivec2(gl_FragCoord.xy);
  float depth = texelFetch(depths, here, 0).r;
  if (depth == 1.0) discard;
  float shade = 0.0;
  for (int side = 0; side < 8; side++) {
    float angle = 0.785398 * float(side);
    ivec2 there = clamp(here + ivec2(round(reach * vec2(cos(angle), sin(angle)))), ivec2(0), textureSize(depths, 0) - 1);
    float slope = (depth - texelFetch(depths, there, 0).r) * pixelsDeep / reach;
    // The side above counts most, as if the light came from there.
    shade += clamp(slope, 0.0, 3.0) * (1.0 + 0.6 * sin(angle + 5.8)) / 8.0;
  }
  colour = vec4(texelFetch(colours, here, 0).rgb * (0.15 + 0.85 * exp(-1.3 * shade)), 1);
}`;

export class EyeDome {
  readonly #gl: WebGL2RenderingContext;
  readonly #program: WebGLProgram;
  readonly #frame: WebGLFramebuffer;
  #textures: WebGLTexture[] = [];
  #size = "";

  constructor(gl: WebGL2RenderingContext) {
    this.#gl = gl;
    this.#program = compile(gl, WHOLE_PANEL, FRAGMENT);
    this.#frame = gl.createFramebuffer();
  }

  /** `drawPoints` makes discs of `pointSize` pixels, and sees as far as `depth`. */
  light(panel: Panel, pointSize: number, depth: number, drawPoints: () => void): void {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#frame);
    this.#followCanvas();
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LESS);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    drawPoints();
    gl.disable(gl.DEPTH_TEST);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    const reach = Math.max(0.6 * pointSize, 1.5) * devicePixelRatio;
    use(gl, this.#program, { reach, pixelsDeep: 2 * depth * panel.camera.scale * devicePixelRatio });
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  #followCanvas(): void {
    const gl = this.#gl;
    const { width, height } = gl.canvas;
    if (this.#size === `${width} ${height}`) return;
    this.#size = `${width} ${height}`;
    for (const texture of this.#textures) gl.deleteTexture(texture);
    this.#textures = [
      [UNITS.colours, gl.RGBA8, gl.COLOR_ATTACHMENT0],
      [UNITS.depths, gl.DEPTH_COMPONENT32F, gl.DEPTH_ATTACHMENT],
    ].map(([unit, format, attachment]) => {
      const texture = makeTexture(gl, unit, gl.TEXTURE_2D, gl.NEAREST);
      gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
      return texture;
    });
  }
}
