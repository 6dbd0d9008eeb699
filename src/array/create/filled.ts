/** Arrays that hold one value throughout, or none yet. */
import { isComplexValue } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import type { Shape } from "../../shape.js";
import { requireDType, requireOptions, requireShape } from "../arguments.js";
import type { Device } from "../device.js";
import type { HostScalar } from "../elementwise/align.js";
import { copyElements } from "../elementwise/map.js";
import type { NDArray } from "../ndarray.js";
import { isHostScalar, toElement } from "../promotion.js";
import { type CreateOptions, create } from "./create.js";

export function createEmpty(operation: string, device: Device, shape: Shape, options: CreateOptions): NDArray {
  requireOptions(operation, options, ["dtype"]);
  const dtype = requireDType(operation, options.dtype ?? "float32");
  return device.allocate(operation, requireShape(operation, shape), dtype);
}

export function createFull(
  operation: string,
  device: Device,
  shape: Shape,
  value: HostScalar,
  options: CreateOptions,
): NDArray {
  requireOptions(operation, options, ["dtype"]);
  if (!isHostScalar(value)) {
    throw new ArgumentError(operation, {
      argument: "value",
      expected: "a number, a bigint, a boolean or { re, im }",
      received: describeValue(value),
      remedy: "To repeat an array, copy a broadcastTo() of it.",
    });
  }
  const dtype = requireDType(operation, options.dtype ?? (isComplexValue(value) ? "complex64" : "float32"));
  const element = toElement(operation, "value", value, dtype);
  return create(operation, device, shape, dtype, (target) => copyElements(target, element));
}
