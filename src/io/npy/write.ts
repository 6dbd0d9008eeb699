import { defaultAxes } from "../host-image.js";
import type { WritePlan } from "../image-format.js";
import type { ImageHeader } from "../stored-image.js";
import { writeAfterHead } from "../write-values.js";
import { descrOf, encodeNpyHeader } from "./header.js";

export function planNpy(_operation: string, { shape, dtype, axes, spacing }: ImageHeader): WritePlan {
  const losses = [axes !== defaultAxes(shape.length) && `the names of the axes (${axes})`, spacing && "the spacing"];
  return {
    changes: losses.filter(Boolean).map((loss) => `has no place for ${loss}`),
    write: (image, job) => writeAfterHead(encodeNpyHeader(descrOf(dtype), shape), image, job),
  };
}
