import { readdir, rm, stat } from "node:fs/promises";
import type { DType } from "../../dtype.js";
import type { ImageHeader, StoredImage } from "../../io/stored-image.js";
import { ZarrWriter } from "../../io/zarr/write-steps.js";
import type { Run } from "../run/run.js";
import type { Painted } from "../steps/descriptions.js";
import { layoutOf, STORE } from "../steps/zarr.js";
import { storedVolume, type Volume } from "../volume/volume.js";
import { paintedImage } from "./paint.js";
import { paintIntoFile } from "./store.js";

/** The labels of a run that has found its objects. They lie in its folder until that is removed. */
export class FoundLabels {
  readonly run: Run;
  readonly #painted: Painted;

  constructor(run: Run, painted: Painted) {
    this.run = run;
    this.#painted = painted;
  }

  stored(dtype: DType): StoredImage {
    return paintedImage(this.run.context, this.#painted, dtype);
  }

  /** The same for a writer, with threads to paint the values into its file. */
  forWriting(dtype: DType): StoredImage {
    const { context } = this.run;
    return {
      ...this.stored(dtype),
      writeValues: (descriptor, offset, onValues) =>
        paintIntoFile(context, this.#painted, dtype, { descriptor, offset }, onValues),
    };
  }

  /** Closing it removes the run. */
  asVolume(): Volume {
    return storedVolume(this.stored("int32"), () => this.run.remove());
  }

  /** Has the blocks write an OME-Zarr store within the run's folder, and gives its path. */
  async storeAsZarr(
    dtype: "uint16" | "int32",
    { spacing, unit }: ImageHeader,
    compression: "zstd" | "none",
  ): Promise<string> {
    const { context } = this.run;
    const { folder } = context;
    const [path, storing] = [await folder.pathOf(STORE), { dtype, spacing, compression }];
    const layout = { ...layoutOf(context, storing), unit };
    await this.#forgetOtherStores(path, storing);
    const writer = await ZarrWriter.open(folder.operation, path, layout);
    await writer.createArrays();
    for (const [level, { chunkShape }] of layout.levels.entries()) {
      const blockShape = chunkShape.map(
        (length, axis) => length * Math.max(Math.floor(context.grid.blockShape[axis] / length), 1),
      );
      await this.run.perform("labels", { kind: "zarr", labels: this.#painted, ...storing, level, blockShape });
    }
    await writer.finish();
    return path;
  }

  /** The records of its blocks say nothing once a store has been moved away, or was begun in another form. */
  async #forgetOtherStores(path: string, storing: object): Promise<void> {
    const { folder } = this.run.context;
    const isSame = JSON.stringify(await folder.readJson("store.json")) === JSON.stringify(storing);
    if (isSame && (await stat(path).catch(() => undefined))) return;
    for (const name of await readdir(folder.path))
      if (name === STORE || name.startsWith("zarr-")) await rm(await folder.pathOf(name), { recursive: true });
    await folder.writeJson(storing, "store.json");
  }
}
