/** From the device to the host. */
import { bytesOf, type DType, itemSize, partCount, type TypedArray, typedArrayClass } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { withCopyOf } from "./elementwise/map.js";
import type { Storage } from "./engine.js";
import type { View } from "./view.js";

function hostRoom<D extends DType>({ dtype, size }: View<D>): TypedArray<D> {
  return new (typedArrayClass(dtype))(size * partCount(dtype));
}

async function unlessFaulty({ engine, suspicion }: Storage, work: Promise<unknown>): Promise<void> {
  await (suspicion && !suspicion.isCleared ? Promise.all([work, engine.faults.requireClean(suspicion)]) : work);
}

export async function readView<D extends DType>(
  operation: string,
  view: View<D>,
  target?: TypedArray<D>,
): Promise<TypedArray<D>> {
  if (!view.isContiguous) return withCopyOf(operation, view, (copy) => readView(operation, copy as View<D>, target));
  const { storage, offset, dtype } = view;
  const data = target ?? hostRoom(view);
  await unlessFaulty(storage, storage.engine.backend.download(storage.buffer, offset * itemSize(dtype), bytesOf(data)));
  return data;
}

/** As `readView`, but it blocks. Undefined on a device that cannot be waited for in that way. */
export function peekView<D extends DType>(operation: string, view: View<D>): TypedArray<D> | undefined {
  const { storage, offset, dtype } = view;
  const { backend, faults } = storage.engine;
  if (!backend.peek) return undefined;
  if (!view.isContiguous) return withCopyOf(operation, view, (copy) => peekView(operation, copy as View<D>));
  faults.settleNow();
  if (storage.suspicion?.fault) throw storage.suspicion.fault.error;
  const data = hostRoom(view);
  backend.peek(storage.buffer, offset * itemSize(dtype), bytesOf(data));
  return data;
}

export async function viewOnHost<D extends DType>(view: View<D>): Promise<TypedArray<D>> {
  const { storage, offset, dtype, size, isContiguous } = view;
  const { backend } = storage.engine;
  const memory = backend.managed?.hostMemory(storage.buffer);
  if (!memory || !isContiguous) {
    throw new ArgumentError("hostView", {
      argument: "this",
      expected: "an array in managed memory, in C order",
      received: memory ? "a view with strides" : "in the device's own memory",
      remedy: "Make one with device.zeros(shape, { managed: true }), or use read().",
    });
  }
  await unlessFaulty(storage, backend.finish());
  return new (typedArrayClass(dtype))(memory, offset * itemSize(dtype), size * partCount(dtype));
}

/** The memory from a view's first element on, once the queued work is done. Undefined on a device with memory of its own. */
export async function valuesInPlace<D extends DType>(view: View<D>): Promise<TypedArray<D> | undefined> {
  const { storage, offset, dtype } = view;
  const { backend } = storage.engine;
  if (!backend.bytesInPlace) return undefined;
  await unlessFaulty(storage, backend.finish());
  const { buffer, byteOffset, length } = backend.bytesInPlace(storage.buffer);
  const room = Math.floor(length / itemSize(dtype)) - offset;
  return new (typedArrayClass(dtype))(buffer, byteOffset + offset * itemSize(dtype), room * partCount(dtype));
}
