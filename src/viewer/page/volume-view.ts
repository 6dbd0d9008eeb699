/** Three slices and a 3D view, laid out as Fiji's orthogonal views are, or a single panel for 2D images. */
import type { Triple } from "../html/scene.js";
import { Camera, Focus } from "./camera.js";
import { box, element, slider, switcher } from "./dom.js";
import { listen } from "./gestures.js";
import { LabelTexture } from "./label-texture.js";
import { layerCard } from "./layer-card.js";
import type { Labels, LoadedLayer } from "./layers.js";
import { drawCursor, drawEdges } from "./marks.js";
import { clamp } from "./numbers.js";
import { Panel } from "./panel.js";
import { PointSprites } from "./point-sprites.js";
import { describePoint, firstLabelled, labelAt } from "./probing.js";
import { RayCaster } from "./ray-caster.js";
import type { Slicer } from "./slicer.js";
import type { Space } from "./space.js";
import type { Stage, View } from "./stage.js";
import { along } from "./vectors.js";

/** The axes that run rightwards and downwards, and the one that is cut. */
const PLANES = [
  [0, 1, 2],
  [2, 1, 0],
  [0, 2, 1],
];
/** Room around an image for the panel's title and scale bar. */
const MARGIN = { width: 16, height: 64 };
/** A point shows in its own slice, and smaller in the one to either side. */
const REACH_IN_CELLS = 1.5;
const FIRST_TURN = [-55, 45] as const;

interface Slice {
  readonly panel: Panel;
  readonly axes: readonly number[];
  readonly slider: HTMLInputElement;
  readonly index: HTMLElement;
}

export class VolumeView implements View {
  readonly element: HTMLElement;
  readonly panels: Panel[];
  readonly tools: HTMLElement[];
  readonly controls: HTMLElement[];
  readonly hint: string;
  /** Hears of a click on a label, or beside all. */
  onPick: (layer: Labels, label: number | bigint | undefined) => void = () => {};
  readonly #stage: Stage;
  readonly #space: Space;
  readonly #slicer: Slicer;
  readonly #rays: RayCaster;
  readonly #layers: readonly LoadedLayer[];
  readonly #labels: LabelTexture[];
  readonly #points: PointSprites[];
  readonly #unit: string | undefined;
  readonly #slices: Slice[];
  readonly #focus: Focus;
  #cursor: Triple;
  #hasPicked = false;

  constructor(stage: Stage, space: Space, slicer: Slicer, layers: readonly LoadedLayer[], unit: string | undefined) {
    this.#stage = stage;
    this.#space = space;
    this.#slicer = slicer;
    this.#layers = layers;
    this.#unit = unit;
    this.#rays = new RayCaster(stage.gl, space);
    this.#labels = layers
      .filter((layer) => layer.kind === "labels")
      .map((layer) => new LabelTexture(stage.gl, layer, space));
    this.#points = layers.filter((layer) => layer.kind === "points").map((layer) => new PointSprites(stage.gl, layer));
    this.#cursor = space.snap(space.middle);
    this.#focus = new Focus(space.middle);
    this.#slices = PLANES.slice(0, space.isFlat ? 1 : 3).map((axes) => this.#makeSlice(axes));
    this.panels = this.#slices.map(({ panel }) => panel);
    if (!space.isFlat) this.panels.push(this.#makeSolid());

    this.element = box("panels", ...this.panels.map((panel) => panel.element));
    this.#showOnly(space.isFlat ? "xy" : "All");
    const titles = this.panels.map((panel) => panel.element.ariaLabel ?? "");
    this.tools = space.isFlat ? [] : [switcher(["All", ...titles], (title) => this.#showOnly(title))];
    this.controls = layers.toReversed().map((layer) => layerCard(layer, () => stage.redraw()));
    this.hint = `Scroll to zoom, drag to move, click to pick.${space.isFlat ? "" : " Shift and scroll to step through the slices."}`;
  }

  /** Cuts the slices through a point, and brings it into sight. */
  jumpTo(point: Triple): void {
    this.#moveCursor(point);
    const isOutside = ({ panel: { camera, width, height } }: Slice): boolean =>
      width > 0 && camera.pixelOf(point).some((place, side) => Math.abs(place) > 0.4 * [width, height][side]);
    if (this.#slices.some(isOutside)) this.#focus.centre = this.#focus.zoom > 1 ? this.#cursor : this.#space.middle;
    this.#report(this.#cursor);
  }

  select(layer: Labels, label: number | bigint | undefined): void {
    if (layer.selected === label) return;
    layer.selected = label;
    this.#stage.redraw();
  }

  enter(): void {
    this.#report(this.#cursor);
  }

  prepare(): void {
    const { extents } = this.#space;
    const fits = this.#slices
      .filter(({ panel }) => panel.width > 0)
      .flatMap(({ panel, axes }) => [
        (panel.width - MARGIN.width) / extents[axes[0]],
        (panel.height - MARGIN.height) / extents[axes[1]],
      ]);
    if (Math.min(...fits) > 0 && fits.length > 0) this.#focus.fit = Math.min(...fits);
    const solid = this.panels[3];
    if (solid?.width) solid.camera.focus.fit = Math.min(solid.width, solid.height) / Math.hypot(...extents);
    this.#slicer.blend();
  }

  draw(panel: Panel): void {
    const labels = this.#labels.filter(({ layer }) => layer.visible);
    const axis = this.#sliceOf(panel)?.axes[2];
    if (axis !== undefined) this.#slicer.draw(panel, axis, this.#cursor, labels);
    else
      this.#rays.draw(
        panel,
        this.#layers.filter((layer) => layer.kind === "image").filter(({ visible }) => visible),
        labels,
      );

    this.#stage.confineTo(panel);
    const { grid, isFlat, extents } = this.#space;
    const slab =
      axis === undefined || isFlat
        ? undefined
        : { axis, position: this.#cursor[axis], reach: REACH_IN_CELLS * grid.step[axis] * grid.spacing[axis] };
    for (const points of this.#points.filter(({ layer }) => layer.visible)) {
      // Points shrink where they would crowd the picture. A slice shows few of them, and the 3D view all.
      const inSight = slab ? (points.layer.count * 2 * slab.reach) / extents[slab.axis] : points.layer.count;
      const distance = (panel.camera.scale * Math.max(...extents)) / Math.sqrt(inSight);
      const size = clamp(distance / 7, 2, 8);
      points.draw(panel, { size, slab, hasRim: size >= 4 });
    }
  }

  annotate(panel: Panel): void {
    const slice = this.#sliceOf(panel);
    if (this.#space.isFlat) {
      if (this.#hasPicked) drawCursor(panel, this.#cursor);
      return;
    }
    drawCursor(panel, this.#cursor, slice && this.#space);
    if (slice) {
      const axis = slice.axes[2];
      slice.slider.valueAsNumber = this.#space.voxelAt(this.#cursor)[axis];
      slice.index.textContent = `${"xyz"[axis]} ${slice.slider.value}`;
    } else {
      drawEdges(panel, this.#space);
      panel.drawTriad();
    }
  }

  #sliceOf(panel: Panel): Slice | undefined {
    return this.#slices.find((slice) => slice.panel === panel);
  }

  #makeSlice(axes: readonly number[]): Slice {
    const [right, down, cut] = axes;
    const camera = new Camera(this.#focus, along(right), along(down));
    const panel = new Panel("xyz"[right] + "xyz"[down], camera, this.#unit ?? "px");
    const spacing = this.#space.grid.spacing[cut];
    const cutAt = (position: number): void => {
      this.#cursor = this.#space.snap(this.#cursor.with(cut, position));
      this.#stage.redraw([panel]);
      this.#report(this.#cursor);
    };
    const pointAt = (pixel: [number, number]): Triple => camera.pointAt(...pixel).with(cut, this.#cursor[cut]);
    listen(panel, {
      turns: false,
      moved: () => this.#redrawSlices(),
      hover: (pixel) => this.#report(pixel ? pointAt(pixel) : this.#cursor),
      click: (pixel) => this.#pick(pointAt(pixel)),
      step: (direction) => cutAt(this.#cursor[cut] + direction * this.#space.grid.step[cut] * spacing),
    });
    const index = element("span");
    const input = slider(`${"xyz"[cut]} slice`, [0, this.#space.lastVoxel(cut), 1], 0, (voxel) =>
      cutAt(voxel * spacing),
    );
    if (!this.#space.isFlat) panel.header.append(input, index);
    return { panel, axes, slider: input, index };
  }

  #makeSolid(): Panel {
    const first = new Camera(new Focus(this.#space.middle), along(0), along(1));
    first.turn(...FIRST_TURN);
    const camera = new Camera(first.focus, first.right, first.down);
    const panel = new Panel("3D", camera, this.#unit ?? "px");
    const surfaceAt = (pixel: [number, number]): Triple | undefined =>
      firstLabelled(this.#space, this.#visibleLabels(), camera.pointAt(...pixel), camera.forward);
    listen(panel, {
      turns: true,
      moved: () => this.#stage.redraw([panel]),
      hover: (pixel) => this.#report((pixel && surfaceAt(pixel)) ?? this.#cursor),
      click: (pixel) => {
        const point = surfaceAt(pixel);
        if (point) this.#pick(point);
      },
    });
    return panel;
  }

  /** The slices' panels share the room as the volume's sides do, but leave the 3D view enough. */
  #showOnly(title: string): void {
    const [x, y, z] = this.#space.extents;
    const tracks = (side: number): string => (title === "All" ? `${clamp(side / z, 1, 1.25)}fr 1fr` : "1fr");
    Object.assign(this.element.style, { gridTemplateColumns: tracks(x), gridTemplateRows: tracks(y) });
    for (const { element } of this.panels) element.hidden = title !== "All" && element.ariaLabel !== title;
    this.#stage.redraw(this.panels);
  }

  #visibleLabels(): Labels[] {
    return this.#labels.map(({ layer }) => layer).filter(({ visible }) => visible);
  }

  #pick(point: Triple): void {
    if (!this.#space.contains(point)) return;
    this.#moveCursor(point);
    for (const layer of this.#visibleLabels()) {
      this.select(layer, labelAt(layer, point));
      this.onPick(layer, layer.selected);
    }
  }

  #moveCursor(point: Triple): void {
    this.#hasPicked = true;
    this.#cursor = this.#space.snap(point);
    this.#redrawSlices();
  }

  #redrawSlices(): void {
    this.#stage.redraw(this.#slices.map(({ panel }) => panel));
  }

  #report(point: Triple): void {
    this.#stage.report(this.#space.contains(point) ? describePoint(point, this.#space, this.#layers, this.#unit) : []);
  }
}
