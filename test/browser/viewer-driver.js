import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { decode } from "fast-png";
import { view } from "voxkiln/viewer";

/** Works a viewer's page as a user does, and looks at it through screenshots. */
export class Viewer {
  static #count = 0;
  requests = [];

  static async open(t, rig, sources, { prepare, ...options } = {}) {
    const output = join(rig.folder, `${Viewer.#count++}.html`);
    await view(sources, { output, open: false, ...options });
    const viewer = new Viewer();
    viewer.page = await rig.open(t, pathToFileURL(output).href, async (page) => {
      await page.setViewportSize({ width: 1000, height: 560 });
      page.on("request", (request) => viewer.requests.push(request.url()));
      await prepare?.(page);
    });
    await viewer.settle();
    return viewer;
  }

  /** Without a GPU, Chromium reads each frame back, and warns itself of that. */
  get complaints() {
    return this.page.complaints.filter((text) => !text.includes("GPU stall due to ReadPixels"));
  }

  settle() {
    return this.page.waitForSelector('[aria-busy="false"], [role="alert"]');
  }

  panel(title) {
    return this.page.getByRole("region", { name: title, exact: true });
  }

  layer(name) {
    return this.page.getByRole("group", { name, exact: true });
  }

  async readout() {
    return (await this.page.textContent("#readout")).trim();
  }

  /** The canvas behind a panel, without the text and lines over it. */
  async picture(title) {
    await this.settle();
    const clip = await this.panel(title).boundingBox();
    const { data, width, height, channels } = decode(
      await this.page.screenshot({ clip, style: ".panels { opacity: 0 }" }),
    );
    const at = (x, y) => [...data.subarray(channels * (y * width + x), channels * (y * width + x) + 3)];
    return {
      at: ([x, y]) => at(Math.floor(x - clip.x), Math.floor(y - clip.y)),
      /** The box on the page around the pixels of some colour. */
      find(matches) {
        let [count, left, top, right, bottom] = [0, Infinity, Infinity, -Infinity, -Infinity];
        for (let y = 1; y < height - 1; y++) {
          for (let x = 1; x < width - 1; x++) {
            if (!matches(...at(x, y))) continue;
            count++;
            [left, top] = [Math.min(left, clip.x + x), Math.min(top, clip.y + y)];
            [right, bottom] = [Math.max(right, clip.x + x + 1), Math.max(bottom, clip.y + y + 1)];
          }
        }
        const middle = [(left + right) / 2, (top + bottom) / 2];
        return { count, left, top, width: right - left, height: bottom - top, middle };
      },
    };
  }

  async hover(point) {
    await this.page.mouse.move(...point);
    return await this.readout();
  }

  /** By the scale bar. */
  async pixelsPerUnit(title) {
    await this.settle();
    const bar = this.panel(title).locator(".scale-bar");
    return (await bar.boundingBox()).width / Number.parseFloat(await bar.textContent());
  }

  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async enter(layer, label, value) {
    const field = this.layer(layer).getByLabel(label, { exact: true });
    await field.fill(String(value));
    await field.blur();
  }
}
