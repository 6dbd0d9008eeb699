/** The 3D view. NiiVue's own shows the outside of a head, where microscopists expect a maximum projection. */
import { isRamp } from "./colours.js";
import { LABEL_LOOKUP, type LabelTexture } from "./label-texture.js";
import type { Image } from "./layers.js";
import type { Panel } from "./panel.js";
import { compile, use, WHOLE_PANEL } from "./program.js";
import type { Space } from "./space.js";
import { over, times } from "./vectors.js";

/** All vectors are in fractions of the space. A ray takes a step per cell. */
const RAY = `
uniform vec3 centre, right, down, forward, cells;
in vec2 pixel;
out vec4 colour;

int castRay(out vec3 place, out vec3 stride) {
  vec3 start = centre + pixel.x * right + pixel.y * down;
  stride = forward / length(forward * cells);
  vec3 perStep = 1.0 / mix(stride, vec3(1e-12), lessThan(abs(stride), vec3(1e-12)));
  vec3 near = min(-start * perStep, (1.0 - start) * perStep), far = max(-start * perStep, (1.0 - start) * perStep);
  float first = max(near.x, max(near.y, near.z)), last = min(far.x, min(far.y, far.z));
  if (first >= last) return 0;
  float steps = ceil(last - first);
  place = start + (first + 0.5 * (last - first) / steps) * stride;
  stride *= (last - first) / steps;
  return int(steps);
}`;

const PROJECTION = `${RAY}
uniform sampler3D images;
uniform float keepsHues;

void main() {
  vec3 place, stride, brightest = vec3(0);
  int steps = castRay(place, stride);
  if (steps == 0) discard;
  for (; steps > 0; steps--, place += stride) {
    vec4 blend = textureLod(images, place, 0.0);
    vec3 light = blend.rgb * blend.a;
    if (keepsHues == 0.0) brightest = max(brightest, light);
    else if (dot(light - brightest, vec3(0.21, 0.72, 0.07)) > 0.0) brightest = light;
  }
  colour = vec4(brightest, 1);
}`;

const SURFACES = `${RAY}${LABEL_LOOKUP}
uniform float opacity;
uniform vec3 extents, light;

float fillAt(vec3 place) {
  vec3 own = place * labelScale + labelShift;
  return any(lessThan(own, vec3(0))) || any(greaterThan(own, vec3(1))) ? 0.0 : textureLod(labels, own, 0.0).g;
}

void main() {
  vec3 place, stride;
  int index = 0;
  for (int steps = castRay(place, stride); steps > 0; steps--, place += stride) {
    index = colourIndexAt(place);
    if (index != 0) break;
  }
  if (index == 0) discard;
  // Halving the last step, and a slope from the corners of a cube, hide the staircase of the cells.
  for (int round = 0; round < 4; round++) {
    place += fillAt(place) > 0.5 ? -0.5 * stride : 0.5 * stride;
    stride *= 0.5;
  }
  vec3 inwards = vec3(0);
  for (int corner = 0; corner < 8; corner++) {
    vec3 side = vec3(corner & 1, corner >> 1 & 1, corner >> 2) * 2.0 - 1.0;
    inwards += side * (fillAt(place + 0.8 * side / cells) + fillAt(place + 1.6 * side / cells));
  }
  inwards *= cells / extents;
  float lit = length(inwards) > 0.0 ? max(dot(normalize(inwards), light), 0.0) : 0.7;
  vec3 own = index == SELECTED ? vec3(1) : colourOf(index);
  colour = vec4(own * (0.3 + 0.7 * lit), opacity);
}`;

export class RayCaster {
  readonly #gl: WebGL2RenderingContext;
  readonly #space: Space;
  readonly #projection: WebGLProgram;
  readonly #surfaces: WebGLProgram;

  constructor(gl: WebGL2RenderingContext, space: Space) {
    this.#gl = gl;
    this.#space = space;
    this.#projection = compile(gl, WHOLE_PANEL, PROJECTION);
    this.#surfaces = compile(gl, WHOLE_PANEL, SURFACES);
  }

  draw({ camera, width, height }: Panel, images: readonly Image[], labels: readonly LabelTexture[]): void {
    const gl = this.#gl;
    const { extents, cells } = this.#space;
    const rays = {
      centre: this.#space.fractionOf(camera.focus.centre),
      right: over(times(camera.right, width / 2 / camera.scale), extents),
      down: over(times(camera.down, height / 2 / camera.scale), extents),
      forward: over(times(camera.forward, Math.max(...extents)), extents),
      cells,
    };
    // The greatest of each primary is right for channels that add up, but would mix the hues of one colour map.
    use(gl, this.#projection, { ...rays, keepsHues: !images.every(({ colormap }) => isRamp(colormap)) });
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    const light = camera.forward.map((part, axis) => 0.85 * part + 0.3 * camera.right[axis] + 0.43 * camera.down[axis]);
    for (const texture of labels) {
      const proportions = times(extents, 1 / Math.max(...extents));
      use(gl, this.#surfaces, {
        ...rays,
        ...texture.bind(),
        light,
        extents: proportions,
        opacity: texture.layer.opacity,
      });
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  }
}
