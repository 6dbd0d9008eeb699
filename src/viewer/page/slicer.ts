/** NiiVue resamples the images, applies their contrast and colour maps, blends them, and draws the slices. */
import { type MvpMatrix2D, Niivue, NVImage, SLICE_TYPE } from "@niivue/niivue";
import { cellsOf, type Range, type Triple } from "../html/scene.js";
import { LABEL_LOOKUP, type LabelTexture } from "./label-texture.js";
import type { Image } from "./layers.js";
import type { Panel } from "./panel.js";
import { bind, PREAMBLE, UNITS, type Uniforms, use } from "./program.js";
import type { Box, Space } from "./space.js";
import { over, plus, times } from "./vectors.js";

/** NiiVue's world is a cube of this side, whatever the units of ours. The camera restores the proportions. */
const SIDE = 1000;
const NIFTI_TYPES = { Uint8Array: 2, Int16Array: 4, Float32Array: 16, Uint16Array: 512 };
const SLICE_TYPES = [SLICE_TYPE.SAGITTAL, SLICE_TYPE.CORONAL, SLICE_TYPE.AXIAL];
/** The opacity within an object and on its outline, as shares of the layer's. */
const LABEL_OPACITIES = { tinted: [0.3, 1.4], outlines: [0, 1.4], filled: [1, 1] };

const SLICE_SHADER = `${PREAMBLE}${LABEL_LOOKUP}
uniform sampler3D images;
uniform float showsLabels;
uniform float lineWidth;
uniform vec2 opacities;
in vec3 texPos;
out vec4 colour;

bool isEdge(int index, vec3 right, vec3 up) {
  return colourIndexAt(texPos + right) != index || colourIndexAt(texPos - right) != index ||
    colourIndexAt(texPos + up) != index || colourIndexAt(texPos - up) != index;
}

void main() {
  vec3 right = lineWidth * dFdx(texPos), up = lineWidth * dFdy(texPos);
  if (showsLabels == 0.0) {
    ivec3 size = textureSize(images, 0);
    vec4 blend = texelFetch(images, min(ivec3(texPos * vec3(size)), size - 1), 0);
    colour = vec4(blend.rgb * blend.a, 1);
    return;
  }
  int index = colourIndexAt(texPos);
  if (index == 0) discard;
  colour = vec4(colourOf(index), isEdge(index, right, up) ? opacities.y : opacities.x);
  if (index == SELECTED && isEdge(index, 2.0 * right, 2.0 * up)) colour = vec4(1);
}`;

/** Without its medical layout: the page says what is drawn where, and from which side. */
class BareNiivue extends Niivue {
  matrix: Float32Array = new Float32Array(16);

  override drawScene(): void {}

  override drawCrosshairs3D(): void {}

  override async initText(): Promise<void> {}

  override calculateMvpMatrix2D(): MvpMatrix2D {
    const { matrix } = this;
    return { modelViewProjectionMatrix: matrix, modelMatrix: matrix, normalMatrix: matrix, leftTopMM: [], fovMM: [] };
  }
}

interface Channel {
  readonly layer: Image;
  readonly volume: NVImage;
  /** The layer's values that are 0 and 1 in the volume. */
  readonly unitRange: Range;
}

export class Slicer {
  readonly #niivue = new BareNiivue({
    interactive: false,
    isResizeCanvas: false,
    isAdditiveBlend: true,
    isSliceMM: true,
    isOrientationTextVisible: false,
    meshThicknessOn2D: 0,
    logLevel: "error",
  });
  readonly #space: Space;
  readonly #channels: Channel[] = [];
  /** The settings with which the images were last blended. */
  #blended = "";

  private constructor(space: Space) {
    this.#space = space;
  }

  static async open(canvas: HTMLCanvasElement, space: Space, images: readonly Image[]): Promise<Slicer> {
    const slicer = new Slicer(space);
    const niivue = await slicer.#niivue.attachToCanvas(canvas);
    canvas.parentElement?.removeAttribute("style");
    niivue.setCustomSliceShader(SLICE_SHADER);
    // Each change to NiiVue's first volume costs it a gradient of all voxels, for lighting that is not used here. So
    // that one is a tiny frame, and the images are overlays, whose common grid it takes from the frame's `dims`.
    const frame = await slicer.#volumeOf(new Uint8Array(8), [2, 2, 2], space);
    niivue.addVolume(frame);
    frame.dims = [3, ...space.cells];
    for (const layer of images) {
      const { data, range, grid } = layer;
      const fitsTexture = data instanceof Uint8Array || data instanceof Uint16Array || data instanceof Int16Array;
      const values = fitsTexture ? data : normalised(layer);
      const volume = await slicer.#volumeOf(values, cellsOf(grid), space.boxOf(grid));
      slicer.#channels.push({ layer, volume, unitRange: fitsTexture ? [0, 1] : range });
    }
    return slicer;
  }

  #volumeOf(values: Uint8Array | Uint16Array | Int16Array | Float32Array, cells: Triple, box: Box): Promise<NVImage> {
    const [dx, dy, dz] = times(over(over(box.extents, this.#space.extents), cells), SIDE);
    const [x, y, z] = plus(times(this.#space.fractionOf(box.low), SIDE), [dx, dy, dz], 0.5);
    const affine = [dx, 0, 0, x, 0, dy, 0, y, 0, 0, dz, z, 0, 0, 0, 1];
    const type = NIFTI_TYPES[values[Symbol.toStringTag]];
    return this.#niivue.niftiArray2NVImage(NVImage.createNiftiArray([...cells], [dx, dy, dz], affine, type, values));
  }

  /** Brings the texture of `UNITS.images` up to date. */
  blend(): void {
    const shown = this.#channels.filter(({ layer }) => layer.visible && layer.opacity > 0);
    const settings = JSON.stringify(
      shown.map(({ layer }) => [layer.values, layer.contrast, layer.colormap, layer.opacity]),
    );
    if (settings === this.#blended) return;
    this.#blended = settings;
    const niivue = this.#niivue;
    const { gl } = niivue;
    // NiiVue makes a new one each time, and would keep the old.
    gl.deleteTexture(niivue.overlayTexture);
    niivue.overlayTexture = null;
    niivue.volumes = [niivue.volumes[0], ...shown.map(adjusted)];
    for (const [place, { volume }] of shown.entries()) niivue.refreshLayers(volume, place + 1);
    bind(gl, UNITS.images, gl.TEXTURE_3D, niivue.overlayTexture);
  }

  /** The slice across `axis` through `point`. */
  draw(panel: Panel, axis: number, point: Triple, labels: readonly LabelTexture[]): void {
    const niivue = this.#niivue;
    const { low, extents } = this.#space;
    niivue.matrix = panel.matrix(Infinity, low, times(extents, 1 / SIDE));
    niivue.scene.crosshairPos = Float32Array.from(this.#space.fractionOf(point));
    niivue.screenSlices = [];
    const pass = (uniforms: Uniforms): void => {
      use(niivue.gl, niivue.customSliceShader?.program as WebGLProgram, uniforms);
      niivue.draw2DMain([...panel.area], SLICE_TYPES[axis]);
    };
    pass({ showsLabels: false });
    for (const texture of labels) {
      const opacities = times(LABEL_OPACITIES[texture.layer.style], texture.layer.opacity);
      pass({ ...texture.bind(), showsLabels: true, opacities, lineWidth: Math.round(devicePixelRatio) || 1 });
    }
  }
}

/** From 0 to 1, so that float32 holds values of any size and offset. NaN is black. */
function normalised({ data, range: [low, high] }: Image): Float32Array {
  const values = new Float32Array(data.length);
  for (let place = 0; place < data.length; place++) {
    const share = (data[place] - low) / (high - low);
    values[place] = share > 0 ? Math.min(share, 1) : 0;
  }
  return values;
}

/** The contrast goes into the volume's slope, since NiiVue takes no limits that are closer than 0.00001. */
function adjusted({ layer, volume, unitRange: [zero, one] }: Channel): NVImage {
  const [low, high] = layer.contrast;
  if (volume.colormap !== layer.colormap) volume.colormap = layer.colormap;
  Object.assign(volume.hdr ?? {}, { scl_slope: (one - zero) / (high - low), scl_inter: (zero - low) / (high - low) });
  return Object.assign(volume, { cal_min: 0, cal_max: 1, opacity: layer.opacity });
}
