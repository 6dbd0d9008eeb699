import type { TypedArray } from "../dtype.js";
import { sizeOf } from "../shape.js";
import { cellsUnder, copyBox, placeIn, wholeBox } from "./boxes.js";
import { allocate, type ImageHeader, type StoredImage } from "./stored-image.js";

/**
 * An image that is stored in planes, each of which spans some trailing axes entirely. `readPlanes` reads those with the
 * given C-order numbers, one after another.
 */
export function storedInPlanes(
  header: ImageHeader,
  planeSize: number,
  readPlanes: (planes: number[], target: TypedArray) => Promise<void>,
): StoredImage {
  const { shape, dtype } = header;
  const chunkShape = shape.map((length, axis) => (sizeOf(shape.slice(axis)) <= planeSize ? length : 1));
  return {
    ...header,
    chunkShape,
    async readBox(box, target) {
      const planes = [...cellsUnder(box, chunkShape)];
      const numbers = planes.map(({ start }) => placeIn(wholeBox(shape), start) / planeSize);
      if (planes.length * planeSize === target.length) return await readPlanes(numbers, target);
      const values = allocate(dtype, planeSize);
      for (const [turn, plane] of planes.entries()) {
        await readPlanes([numbers[turn]], values);
        copyBox(values, plane, target, box);
      }
    },
  };
}
