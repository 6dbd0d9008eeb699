/** Shader programs, for what NiiVue does not draw. */

export type Uniforms = Record<string, number | boolean | ArrayLike<number>>;

export const PREAMBLE = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler3D;
`;

/** Texture units. NiiVue keeps the blended images in its overlay's, and the rest are free while we draw. */
export const UNITS = { images: 2, labels: 11, palette: 12, colours: 13, depths: 14 };

/** One triangle that covers the viewport. `pixel` runs from -1 to 1, rightwards and downwards. */
export const WHOLE_PANEL = `
out vec2 pixel;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  pixel = vec2(corner.x, -corner.y);
  gl_Position = vec4(corner, 0, 1);
}`;

export function compile(gl: WebGL2RenderingContext, vertex: string, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  const logs = [vertex, fragment].map((source, place) => {
    const shader = gl.createShader(place === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER) as WebGLShader;
    gl.shaderSource(shader, PREAMBLE + source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return gl.getShaderInfoLog(shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(logs.join("") || "a shader was refused");
  return program;
}

/** Numbers and truth values are floats, and a name in `UNITS` is a sampler. */
export function use(gl: WebGL2RenderingContext, program: WebGLProgram, uniforms: Uniforms): void {
  gl.useProgram(program);
  for (const [name, unit] of Object.entries(UNITS)) gl.uniform1i(gl.getUniformLocation(program, name), unit);
  for (const [name, value] of Object.entries(uniforms)) {
    const location = gl.getUniformLocation(program, name);
    if (typeof value !== "object") gl.uniform1f(location, Number(value));
    else if (value.length === 16) gl.uniformMatrix4fv(location, false, Float32Array.from(value));
    else gl[`uniform${value.length as 2 | 3 | 4}fv`](location, Float32Array.from(value));
  }
}

export function bind(gl: WebGL2RenderingContext, unit: number, target: number, texture: WebGLTexture | null): void {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(target, texture);
}

/** It stays bound to its unit. */
export function makeTexture(gl: WebGL2RenderingContext, unit: number, target: number, filter: number): WebGLTexture {
  const texture = gl.createTexture();
  bind(gl, unit, target, texture);
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(target, name, filter);
  for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
    gl.texParameteri(target, name, gl.CLAMP_TO_EDGE);
  }
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  return texture;
}
