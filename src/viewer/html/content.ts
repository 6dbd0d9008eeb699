/** All that the sources of one page hold. Images are open, but not yet read. */
import { basename } from "node:path";
import type { Columns } from "../../io/csv.js";
import type { OpenOptions } from "../../io/image-file.js";
import { type OpenImage, openImage } from "../../io/open-image.js";
import type { StoredImage } from "../../io/stored-image.js";
import type { PointSet } from "./point-sets.js";
import type { Triple } from "./scene.js";
import type { ImageOptions } from "./sources.js";

/** One channel at one time point. */
export interface Volume extends Omit<ImageOptions, "spacing"> {
  readonly kind: "image" | "labels";
  readonly name: string;
  /** Its axes are among Z, Y and X, in any order. */
  readonly stored: StoredImage;
  readonly size: Triple;
  readonly spacing: Triple | undefined;
}

export interface ObjectTable {
  readonly name: string;
  readonly columns: Columns;
  /** The labels that came last before it. */
  readonly labels: Volume | undefined;
}

export class Content implements AsyncDisposable {
  readonly volumes: Volume[] = [];
  readonly points: PointSet[] = [];
  readonly tables: ObjectTable[] = [];
  readonly notes = new Set<string>();
  /** The time points that were taken from time series. */
  readonly shownTimes = new Set<number>();
  /** Every path that was read. */
  readonly inputs: string[] = [];
  /** Identifies the images that result folders have brought, since several results may be of one image. */
  readonly analysedImages = new Set<string>();
  readonly #open: OpenImage[] = [];

  async open(path: string, options?: OpenOptions): Promise<OpenImage> {
    const image = await openImage("view", path, options);
    this.#open.push(image);
    this.inputs.push(path);
    for (const note of image.notes) this.notes.add(`${basename(path)}: ${note}`);
    return image;
  }

  addTable(name: string, columns: Columns): void {
    this.tables.push({ name, columns, labels: this.volumes.findLast(({ kind }) => kind === "labels") });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#open.map((image) => image.close()));
  }
}
