import type { DType } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { toHostArray } from "./host-data.js";
import { NDArray } from "./ndarray.js";
import type { Workspace } from "./workspace.js";

/** An argument that may be a device array, which stays as it is, or numbers on the host, which become `dtype`. */
export function onDevice(work: Workspace, argument: string, value: unknown, dtype: DType): NDArray {
  if (value instanceof NDArray) return value;
  try {
    return work.device.array(toHostArray(work.operation, value, { dtype }));
  } catch (error) {
    if (!(error instanceof ArgumentError)) throw error;
    throw new ArgumentError(work.operation, {
      argument,
      expected: `a device array, or numbers that fit ${dtype}`,
      received: describeValue(value),
      remedy: "Nested lists must have equal lengths.",
    });
  }
}
