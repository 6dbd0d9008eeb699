/** Point clouds in 3D, side by side or in one panel. All panels share a camera, so that before and after compare. */
import type { Clouds, Triple } from "../html/scene.js";
import { Camera, Focus } from "./camera.js";
import { box, switcher } from "./dom.js";
import { EyeDome } from "./eye-dome.js";
import { listen } from "./gestures.js";
import { layerCard } from "./layer-card.js";
import type { Points } from "./layers.js";
import { clamp } from "./numbers.js";
import { Panel } from "./panel.js";
import { typicalSpacing } from "./point-spacing.js";
import { PointSprites } from "./point-sprites.js";
import type { Stage, View } from "./stage.js";
import { dot, plus } from "./vectors.js";

const [SIDE_BY_SIDE, TOGETHER] = ["Side by side", "Together"];
const MOST_SIDE_BY_SIDE = 4;
/** Depths are told apart as far as this many times the cloud's size. */
const DEPTH = 20;
const PICK_PIXELS = 5;

export class CloudView implements View {
  readonly element: HTMLElement;
  readonly panels: Panel[];
  readonly tools: HTMLElement[];
  readonly controls: HTMLElement[];
  readonly hint = "Drag to turn, Shift and drag to move, scroll to zoom. Double-click a point to turn around it.";
  readonly #clouds: Clouds;
  readonly #camera: Camera;
  readonly #lighting: EyeDome;
  readonly #contents = new Map<Panel, PointSprites[]>();
  readonly #spacing: number;

  constructor(stage: Stage, clouds: Clouds, layers: readonly Points[]) {
    this.#clouds = clouds;
    this.#camera = new Camera(new Focus(clouds.middle), clouds.right, clouds.down);
    this.#lighting = new EyeDome(stage.gl);
    this.#spacing = typicalSpacing(layers[0].data);

    const sprites = layers.map((layer) => new PointSprites(stage.gl, layer));
    const hasChoice = layers.length > 1 && layers.length <= MOST_SIDE_BY_SIDE;
    const groups = hasChoice ? [sprites, ...sprites.map((one) => [one])] : [sprites];
    this.panels = groups.map((group) => this.#makePanel(stage, group));
    this.element = box("panels", ...this.panels.map(({ element }) => element));
    const arrange = (choice: string): void => {
      for (const [place, { element }] of this.panels.entries())
        element.hidden = (place === 0) !== (choice === TOGETHER);
      this.element.style.gridTemplateColumns = choice === TOGETHER ? "1fr" : "1fr 1fr";
      stage.redraw(this.panels);
    };
    arrange(hasChoice ? SIDE_BY_SIDE : TOGETHER);
    this.tools = hasChoice ? [switcher([SIDE_BY_SIDE, TOGETHER], arrange)] : [];
    this.controls = layers.map((layer) => layerCard(layer, () => stage.redraw()));
  }

  prepare(): void {
    const { extents, right, down } = this.#clouds;
    const shown = this.panels.find(({ width }) => width > 0);
    if (!shown) return;
    const fit = Math.min(shown.width / Math.abs(dot(extents, right)), shown.height / Math.abs(dot(extents, down)));
    this.#camera.focus.fit = Number.isFinite(fit) && fit > 0 ? 0.85 * fit : 100;
  }

  draw(panel: Panel): void {
    const size = this.#spacing > 0 ? clamp(1.4 * this.#spacing * this.#camera.scale, 2.5, 12) : 8;
    const depth = DEPTH * (Math.max(...this.#clouds.extents) || 1);
    const shown = this.#shownIn(panel);
    this.#lighting.light(panel, size * (shown[0]?.layer.size ?? 1), depth, () => {
      for (const sprites of shown) sprites.draw(panel, { size, depth });
    });
  }

  annotate(panel: Panel): void {
    panel.drawTriad();
  }

  #shownIn(panel: Panel): PointSprites[] {
    return this.#contents.get(panel)?.filter(({ layer }) => layer.visible && layer.opacity > 0) ?? [];
  }

  #makePanel(stage: Stage, contents: PointSprites[]): Panel {
    const panel = new Panel(contents.map(({ layer }) => layer.name).join(", "), this.#camera, "");
    this.#contents.set(panel, contents);
    // Enough for a millionth of the cloud, and for a millimetre if it is in metres.
    const decimals = clamp(Math.ceil(5 - Math.log10(Math.max(...this.#clouds.extents) || 1)), 3, 15);
    listen(panel, {
      turns: true,
      moved: () => stage.redraw(),
      hover: (pixel) => {
        const point = pixel && this.#pointAt(panel, pixel);
        stage.report(point?.map((coordinate, axis) => ["xyz"[axis], coordinate.toFixed(decimals)] as const) ?? []);
      },
      doubleClick: (pixel) => {
        this.#camera.focus.centre = this.#pointAt(panel, pixel) ?? this.#camera.focus.centre;
        stage.redraw();
      },
    });
    return panel;
  }

  /** The foremost point near a pixel. */
  #pointAt(panel: Panel, pixel: [number, number]): Triple | undefined {
    const { right, down, forward, scale } = this.#camera;
    const reach = PICK_PIXELS / scale;
    let [found, least]: [Triple | undefined, number] = [undefined, Infinity];
    for (const { layer } of this.#shownIn(panel)) {
      const { data, origin } = layer;
      const aim = plus(this.#camera.pointAt(...pixel), origin, -1);
      const offsetAlong = (side: Triple, at: number): number =>
        side[0] * (data[at] - aim[0]) + side[1] * (data[at + 1] - aim[1]) + side[2] * (data[at + 2] - aim[2]);
      for (let at = 0; at < data.length; at += 3) {
        const across = offsetAlong(right, at);
        if (Math.abs(across) > reach) continue;
        const miss = Math.hypot(across, offsetAlong(down, at));
        // Within one surface, the point nearest to the pixel wins.
        const rank = offsetAlong(forward, at) + 4 * miss;
        if (miss <= reach && rank < least) [found, least] = [plus(origin, [...data.subarray(at, at + 3)]), rank];
      }
    }
    return found;
  }
}
