// Arrays of any rank, empty ones too, as any kind of view.
import fc from "fast-check";
import { randomFraction } from "./generators.js";
import { sizeOf } from "./grid.js";
import { fromIndices } from "./host-arrays.js";
import { VIEW_KINDS } from "./views.js";

const lengths = fc.oneof(
  { weight: 12, arbitrary: fc.integer({ min: 1, max: 5 }) },
  { weight: 5, arbitrary: fc.constantFrom(8, 16, 33, 57, 260) },
  { weight: 1, arbitrary: fc.constant(0) },
);

export const anyShapes = fc
  .array(lengths, { maxLength: 5 })
  .filter((shape) => sizeOf(shape.map((length) => length + 1)) <= 8000);

export const viewKinds = fc.constantFrom(...VIEW_KINDS);

/** Few different values, so that there are ties and zeros. Sums of the floats are exact. */
export function smallValues(shape, dtype, seed) {
  const [count, least] = dtype === "bool" ? [2, 0] : [9, dtype.startsWith("u") ? 0 : -4];
  const unit = dtype.startsWith("float") ? 0.25 : 1;
  return fromIndices(shape, dtype, (index) => (least + Math.floor(count * randomFraction(index, seed))) * unit);
}

/** Each new mix of dtype and layout is a kernel to compile, which takes a software adapter long. */
export function runsOn(device, runs) {
  return { runs: device.kind === "webgpu" ? Math.ceil(runs / 8) : runs };
}
