// Makes the pictures of the README and the tutorials, by doing what those say. It needs a build, and Chromium.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decode, encode } from "fast-png";
import { Rig, ROOT, withoutBrowser } from "../test/browser/support.js";
import { Viewer } from "../test/browser/viewer-driver.js";
import { commandsOf, readPage, stepsOf } from "../test/docs/pages.js";
import { Reader } from "../test/docs/reader.js";

/** Follows the tutorial's program, and draws a part of one slice that has two touching pairs. */
const DRAW_STEPS = `
import { renderPreview } from "./node_modules/voxkiln/dist/viewer/preview.js";
const partOf = (volume) => volume.slice("10, 14:90, 16:92").copy();
const nothing = device.zeros(image.shape, { dtype: "int32" });
const steps = {
  raw: [image, nothing],
  blurred: [smooth, nothing],
  threshold: [smooth, blobs.labels],
  watershed: [smooth, nuclei],
  grown: [smooth, cores],
};
for (const [name, [values, labels]] of Object.entries(steps)) {
  const calibration = { spacing: spacing.slice(1), unit: stack.unit };
  await writeFile(name + ".png", await renderPreview(partOf(values), { labels: partOf(labels), objects: {} }, calibration));
}`;

const pathOf = (name) => join(ROOT, "docs", "images", `${name}.png`);

function requireSuccess({ failed, stderr }) {
  if (failed) throw new Error(stderr);
}

/** With fewer levels, noise takes a fraction of the bytes. */
function saveCoarsely(source, name, step) {
  const picture = decode(readFileSync(source));
  const data = picture.data.map((value) => Math.min(step * Math.round(value / step), 255));
  writeFileSync(pathOf(name), encode({ ...picture, data }, { zlib: { level: 9 } }));
}

async function following(page, draw) {
  const reader = new Reader();
  try {
    const steps = stepsOf(readPage(page));
    const lines = steps
      .flat()
      .filter(({ language }) => language === "sh")
      .flatMap(commandsOf);
    for (const line of lines) requireSuccess(await reader.shell(line));
    const program = steps.find(([{ language }]) => language === "js").map(({ code }) => code);
    await draw(reader, program);
  } finally {
    reader.close();
  }
}

async function drawViewer(result) {
  const rig = new Rig();
  try {
    const prepare = (page) => page.setViewportSize({ width: 1280, height: 760 });
    const viewer = await Viewer.open({ after() {} }, rig, result, { prepare });
    await viewer.page.getByRole("row").nth(7).click();
    await viewer.settle();
    await viewer.page.screenshot({ path: pathOf("demo") });
  } finally {
    await rig.close();
  }
}

if (withoutBrowser) throw new Error(withoutBrowser);
await following("docs/tutorial-spots.md", async (reader, program) => {
  requireSuccess(await reader.program("js", [...program, DRAW_STEPS]));
  saveCoarsely(reader.path("results/preview.png"), "spots-preview", 8);
  for (const step of ["raw", "blurred", "threshold", "watershed", "grown"]) {
    saveCoarsely(reader.path(`${step}.png`), `spots-${step}`, 1);
  }
  await drawViewer(reader.path("demo"));
});
await following("docs/tutorial-points.md", (reader) => saveCoarsely(reader.path("clean.png"), "points-preview", 16));
