// SciPy's correlate and uniform_filter, in float64, one tap at a time.
import { perAxis, sizeOf, windowOffsets } from "../grid.js";
import { filled, fromPoints, mapped } from "../host-arrays.js";
import { BORDERS } from "./gaussian.js";

export function modelCorrelate({ data, shape, dtype }, { weights, mode = "reflect", cval = 0, origin = 0 }) {
  const origins = perAxis(origin, shape.length);
  const offsets = windowOffsets(weights.shape);
  return fromPoints(shape, dtype === "float64" ? dtype : "float32", (point) =>
    offsets.reduce((sum, offset, tap) => {
      const index = shape.reduce(
        (flat, length, axis) => flat * length + BORDERS[mode](point[axis] + offset[axis] - origins[axis], length),
        0,
      );
      return weights.data[tap] === 0 ? sum : sum + weights.data[tap] * (Number.isNaN(index) ? cval : data[index]);
    }, 0),
  );
}

export function modelUniform(image, { size = 3, origin = 0, ...border }) {
  const ndim = image.shape.length;
  let means = mapped(image, "float64");
  for (const axis of image.shape.keys()) {
    const box = perAxis(1, ndim).with(axis, perAxis(size, ndim)[axis]);
    const shift = perAxis(0, ndim).with(axis, perAxis(origin, ndim)[axis]);
    means = modelCorrelate(means, { weights: filled(box, "float64", 1 / sizeOf(box)), origin: shift, ...border });
  }
  return mapped(means, image.dtype === "float64" ? "float64" : "float32");
}
