/** An image with its axes in another order, without reading anything. */
import { type Shape, sizeOf } from "../shape.js";
import { copyStrided } from "./boxes.js";
import { type AnyImage, asStored } from "./slabs.js";
import { allocate, headerOf, type ImageHeader } from "./stored-image.js";

/** Whether the values of an array of this shape would have to move. */
function movesValues(shape: Shape, order: readonly number[]): boolean {
  const long = order.filter((axis) => shape[axis] > 1);
  return long.some((axis, place) => axis < long[place - 1]);
}

export function arrangeHeader(header: ImageHeader, order: readonly number[]): ImageHeader {
  const axes = order.map((axis) => header.axes[axis]).join("");
  return { ...headerOf(header), axes, shape: order.map((axis) => header.shape[axis]) };
}

/** `order` lists the image's axes in their new order. It may leave out those of length 1 that are not spatial. */
export function arrangeAxes(image: AnyImage, order: readonly number[]): AnyImage {
  const header = arrangeHeader(image, order);
  if ("data" in image && !movesValues(image.shape, order)) return { ...header, data: image.data };
  const stored = asStored(image);
  const restore = (values: readonly number[], absent: number): number[] =>
    image.shape.map((_, axis) => values[order.indexOf(axis)] ?? absent);
  return {
    ...header,
    chunkShape: order.map((axis) => stored.chunkShape[axis]),
    async readBox({ start, shape }, target) {
      const box = { start: restore(start, 0), shape: restore(shape, 1) };
      if (!movesValues(box.shape, order)) return await stored.readBox(box, target);
      const values = allocate(image.dtype, target.length);
      await stored.readBox(box, values);
      const strides = order.map((axis) => sizeOf(box.shape.slice(axis + 1)));
      copyStrided(values, strides, { start, shape }, target, { start, shape });
    },
  };
}
