// Results on their way from the device to the checks.
import { NDArray } from "voxkiln";

export async function copyToHost(array) {
  return { data: await array.read(), shape: array.shape, dtype: array.dtype };
}

/** Reads and disposes of a device array, or of the labels in a result. Anything else is on the host already. */
export async function moveToHost(result) {
  if (result.labels) return { ...result, labels: await moveToHost(result.labels) };
  if (!(result instanceof NDArray)) return result;
  const copy = await copyToHost(result);
  result.dispose();
  return copy;
}
