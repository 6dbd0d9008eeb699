// Results on their way from the device to the checks.
import { NDArray } from "voxkiln";

export async function copyToHost(array) {
  return { data: await array.read(), shape: array.shape, dtype: array.dtype };
}

/** Reads and disposes of a device array, or of those among a result's members. The rest is on the host already. */
export async function moveToHost(result) {
  if (!(result instanceof NDArray)) {
    const arrays = Object.entries(ArrayBuffer.isView(result) ? {} : result).filter(
      ([, member]) => member instanceof NDArray,
    );
    const moved = await Promise.all(arrays.map(async ([name, array]) => [name, await moveToHost(array)]));
    return moved.length === 0 ? result : { ...result, ...Object.fromEntries(moved) };
  }
  const copy = await copyToHost(result);
  result.dispose();
  return copy;
}
