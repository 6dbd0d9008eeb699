/** The page's script: it loads the scene, and puts the parts together. */
import type { Scene } from "../html/scene.js";
import { CloudView } from "./cloud-view.js";
import { registerColormaps } from "./colours.js";
import { box, element, switcher, textOf } from "./dom.js";
import { loadLayers, loadPoints } from "./layers.js";
import { ObjectTable } from "./object-table.js";
import { Slicer } from "./slicer.js";
import { Space } from "./space.js";
import { Stage, type View } from "./stage.js";
import { connect, tableDrawer } from "./table-drawer.js";
import { VolumeView } from "./volume-view.js";

const message = document.getElementById("message") as HTMLElement;

function fail(problem: string): void {
  Object.assign(message, { textContent: problem, role: "alert", hidden: false });
}

async function loadViews(scene: Scene, stage: Stage, tables: readonly ObjectTable[]): Promise<Map<string, View>> {
  const views = new Map<string, View>();
  const layers = await loadLayers(scene.layers);
  const grids = layers.flatMap((layer) => (layer.kind === "points" ? [] : [layer.grid]));
  if (grids.length > 0) {
    const space = new Space(grids);
    const longest = stage.gl.getParameter(stage.gl.MAX_3D_TEXTURE_SIZE);
    if (Math.max(...space.cells) > longest)
      throw new Error(`This graphics card takes at most ${longest} voxels along an axis.`);
    const slicer = await Slicer.open(
      stage.canvas,
      space,
      layers.filter((layer) => layer.kind === "image"),
    );
    const view = new VolumeView(stage, space, slicer, layers, scene.unit);
    connect(tables, view, layers);
    views.set("Image", view);
  }
  if (scene.clouds) views.set("Clouds", new CloudView(stage, scene.clouds, await loadPoints(scene.clouds.layers, 1)));
  return views;
}

async function start(): Promise<void> {
  message.textContent = "Loading…";
  const scene: Scene = JSON.parse(textOf("scene"));
  const stage = new Stage();
  stage.canvas.addEventListener("webglcontextlost", () => fail("The graphics card has dropped this page. Reload it."));
  registerColormaps();
  const tables = await Promise.all(scene.tables.map((table) => ObjectTable.load(table)));
  const views = await loadViews(scene, stage, tables);

  const [tools, controls, hint] = [box("tools"), box("layers"), element("p")];
  const drawer = tables.length > 0 ? tableDrawer(tables) : undefined;
  const show = (name: string): void => {
    const view = views.get(name);
    if (!view) return;
    const onclick = (): void => {
      for (const { camera } of view.panels) camera.reset();
      stage.redraw();
    };
    tools.replaceChildren(...view.tools, element("button", { onclick }, "Reset view"));
    controls.replaceChildren(...view.controls);
    hint.textContent = view.hint;
    if (drawer) drawer.hidden = name === "Clouds" && views.size > 1;
    stage.show(view);
  };
  const names = [...views.keys()];
  const title = element("h1", { title: scene.title }, scene.title);
  const notes = element("ul", { id: "notes" }, ...scene.notes.map((note) => element("li", {}, note)));
  const licences = element("button", { popoverTargetElement: document.getElementById("licences") }, "Licences");
  document.body.append(
    element("nav", {}, title, names.length > 1 && switcher(names, show), tools),
    element("aside", {}, notes, controls, element("footer", {}, hint, licences)),
    element("main", {}, box("workspace", names.length > 0 && stage.element, drawer), stage.readout),
  );
  show(names[0]);
  message.hidden = true;
}

start().catch((error) => fail(error instanceof Error ? error.message : String(error)));
