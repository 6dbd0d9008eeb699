// All that happens on the device.
import { spots } from "voxkiln/workflows";

export class Analysis {
  /** The image stays on the device while only the settings change. */
  #uploaded;

  constructor(device) {
    this.device = device;
  }

  /** Finds the objects in a host image and gives them as host data. */
  async run(image, { sigma, threshold }) {
    if (this.#uploaded?.image !== image) {
      this.#uploaded?.array.dispose();
      this.#uploaded = undefined;
      this.#uploaded = { image, array: this.device.array(image) };
    }
    const start = performance.now();
    const result = await spots(this.#uploaded.array, { sigma, threshold, spacing: image.spacing });
    try {
      return { ...result, labels: await result.labels.read(), milliseconds: performance.now() - start };
    } finally {
      result.labels.dispose();
    }
  }
}
