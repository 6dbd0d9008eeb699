import { box, element } from "./dom.js";
import type { Panel } from "./panel.js";

/** One of the things that the stage can show: the volumes, or the clouds. */
export interface View {
  readonly element: HTMLElement;
  readonly panels: readonly Panel[];
  /** For the bar above the stage. */
  readonly tools: readonly HTMLElement[];
  /** A card for each layer. */
  readonly controls: readonly HTMLElement[];
  readonly hint: string;
  /** Runs when it comes onto the stage. */
  enter?(): void;
  /** Runs once for each frame, when the panels have been measured. */
  prepare(): void;
  draw(panel: Panel): void;
  annotate(panel: Panel): void;
}

const BACKGROUND = [0.055, 0.06, 0.07, 1] as const;

/** The one canvas behind all panels, and the line below it. */
export class Stage {
  readonly element: HTMLElement;
  readonly canvas: HTMLCanvasElement;
  readonly gl: WebGL2RenderingContext;
  readonly readout = element("output", { id: "readout" });
  readonly #stale = new Set<Panel>();
  #view: View | undefined;
  #isWaiting = false;

  constructor() {
    this.canvas = element("canvas");
    // The picture is kept, so that moving a slice does not cast the rays of the 3D view again.
    const gl = this.canvas.getContext("webgl2", { alpha: false, antialias: false, preserveDrawingBuffer: true });
    if (!gl) {
      throw new Error(
        "This page needs WebGL2, which this browser lacks or has turned off. Try another browser, or turn on its graphics acceleration.",
      );
    }
    this.gl = gl;
    this.element = box("stage", this.canvas);
    new ResizeObserver(() => this.redraw()).observe(this.element);
  }

  show(view: View): void {
    this.#view = view;
    this.element.replaceChildren(this.canvas, view.element);
    this.report([]);
    view.enter?.();
    this.redraw();
  }

  /** Names and values. */
  report(parts: readonly (readonly [name: string, value: string])[]): void {
    const spans = parts.map(([name, value]) => element("span", {}, element("i", {}, name), " ", value, " "));
    this.readout.replaceChildren(...spans);
  }

  /** In the next frame. The lines over all panels are always drawn anew. */
  redraw(panels = this.#view?.panels ?? []): void {
    for (const panel of panels) this.#stale.add(panel);
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    this.element.ariaBusy = "true";
    requestAnimationFrame(() => {
      this.#isWaiting = false;
      if (!this.#view) return;
      this.#drawFrame(this.#view);
      this.element.ariaBusy = "false";
    });
  }

  /** Confines drawing to a panel, with plain blending, whatever NiiVue has left behind. */
  confineTo({ area: [left, top, width, height] }: Panel): void {
    const { gl } = this;
    gl.viewport(left, this.canvas.height - top - height, width, height);
    gl.scissor(left, this.canvas.height - top - height, width, height);
    for (const feature of [gl.SCISSOR_TEST, gl.BLEND]) gl.enable(feature);
    for (const feature of [gl.DEPTH_TEST, gl.CULL_FACE]) gl.disable(feature);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  #drawFrame(view: View): void {
    const { gl, canvas } = this;
    const bounds = canvas.getBoundingClientRect();
    const [width, height] = [bounds.width, bounds.height].map((length) => Math.round(length * devicePixelRatio));
    const isResized = width !== canvas.width || height !== canvas.height;
    if (isResized) Object.assign(canvas, { width, height });
    for (const panel of view.panels) panel.measure(bounds);
    view.prepare();
    gl.clearColor(...BACKGROUND);
    for (const panel of view.panels.filter(({ width, height }) => width > 0 && height > 0)) {
      if (isResized || this.#stale.has(panel)) {
        this.confineTo(panel);
        gl.clear(gl.COLOR_BUFFER_BIT);
        view.draw(panel);
      }
      panel.refresh();
      view.annotate(panel);
    }
    gl.disable(gl.SCISSOR_TEST);
    this.#stale.clear();
  }
}
