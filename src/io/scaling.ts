import { itemSize } from "../dtype.js";
import type { ImageFile } from "./image-file.js";
import { allocate } from "./stored-image.js";

/** Applies the slope and intercept of a file that has them, or else says that they were not applied. */
export function withScalingSettled(file: ImageFile, rescale = false): ImageFile {
  const { scaling, ...unscaled } = file;
  if (!scaling) return file;
  const { slope, intercept } = scaling;
  if (!rescale) {
    const formula = `${slope} * value ${intercept < 0 ? "-" : "+"} ${Math.abs(intercept)}`;
    const note = `Its values are read as stored, but stand for ${formula}. The rescale option applies that.`;
    return { ...file, notes: [...file.notes, note] };
  }
  return {
    ...unscaled,
    dtype: itemSize(file.dtype) <= 2 || file.dtype === "float32" ? "float32" : "float64",
    async readBox(box, target) {
      const stored = allocate(file.dtype, target.length);
      await file.readBox(box, stored);
      for (let i = 0; i < stored.length; i++) target[i] = slope * Number(stored[i]) + intercept;
    },
  };
}
