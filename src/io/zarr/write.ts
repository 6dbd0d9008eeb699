// A whole OME-Zarr image, written by one process.

import { loadFolderWriting } from "#io/platform";
import { sizeOf } from "../../shape.js";
import { arrangeAxes } from "../arrange-axes.js";
import { wholeBox } from "../boxes.js";
import { describeAxisChange, type Planner } from "../image-format.js";
import { slabsOf } from "../slabs.js";
import { planZarrLayout, zarrAxisOrder } from "./write-layout.js";
import { ZarrWriter } from "./write-steps.js";

export const planZarr: Planner = (operation, header, options) => {
  const layout = planZarrLayout(operation, header, options);
  const { levels } = layout;
  const order = zarrAxisOrder(operation, header);
  const kept = [...header.axes].filter((_, axis) => order.includes(axis)).join("");
  return {
    changes: describeAxisChange(kept, layout.axes),
    // Each level but the last is read again to make the next.
    work: levels.slice(0, -1).reduce((sum, { shape }) => sum + sizeOf(shape), sizeOf(header.shape)),
    async write(image, job) {
      const { fillStoreAtomically } = await loadFolderWriting(operation, job.path);
      await fillStoreAtomically(operation, job.path, job, async (temporary) => {
        const writer = await ZarrWriter.open(operation, temporary, layout, job.path);
        await writer.createArrays();
        const slabs = slabsOf(arrangeAxes(image, order), { ...job, grain: levels[0].chunkShape });
        for await (const { box, values } of slabs) await writer.writeBox(0, box, values);
        for (let level = 1; level < levels.length; level++) {
          await writer.reduceBox(level, wholeBox(levels[level].shape), job.onSlab);
        }
        await writer.finish();
      });
    },
  };
};
