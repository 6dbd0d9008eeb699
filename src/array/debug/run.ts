import type { Out } from "../../compiler/language.js";
import { nameKernelArguments } from "../../compiler/parameters.js";
import type { KernelDefinition } from "../../compiler/signature.js";
import { typedArrayClass } from "../../dtype.js";
import { KernelError } from "../../errors.js";
import type { Shape } from "../../shape.js";
import type { Storage } from "../engine.js";
import { requireGrid, requireGroupsFit } from "../launch.js";
import { argumentTypes, engineOf, requireWritable, toViews } from "../launch-arguments.js";
import { readView } from "../read.js";
import { View } from "../view.js";
import { type Fail, hostAppendList, hostArray } from "./host-arrays.js";
import { hostThreads } from "./host-thread.js";

/** A fault that has been reported is what is being looked into, so it must not stand in the way. */
async function copyToHost(operation: string, storage: Storage): Promise<Uint8Array> {
  if (!storage.suspicion?.fault?.isReported) return readView(operation, new View(storage, "uint8", [storage.bytes]));
  const bytes = new Uint8Array(storage.bytes);
  await storage.engine.backend.download(storage.buffer, 0, bytes);
  return bytes;
}

/** Calls a kernel's function once per thread, on copies of its arrays. They are copied back only if all went well. */
export async function runAsJavaScript(
  definition: KernelDefinition,
  grid: Shape,
  args: readonly unknown[],
): Promise<void> {
  const { name, source, members, groupShape } = definition;
  requireGrid(name, grid);
  const values = toViews(name, args);
  const { backend } = engineOf(name, values);
  const types = argumentTypes(name, args, values);
  requireGroupsFit(name, groupShape, grid.length);
  const names = nameKernelArguments(definition, types);
  // Whole storages are copied, so that views of one array see each other's writes.
  const storages = [...new Set(values.flatMap((value) => (value instanceof View ? value.storage : [])))];
  for (const storage of storages) storage.retain();
  try {
    const copies = await Promise.all(storages.map((storage) => copyToHost(name, storage)));
    const written = new Set<Storage>();
    const fail: Fail = (problem) => {
      throw new KernelError(name, problem);
    };
    const onHost = values.map((value, place) => {
      if (!(value instanceof View)) return typeof value === "bigint" ? Number(value) : structuredClone(value);
      const { storage, dtype, shape, strides, offset } = value;
      const label = names[place];
      const data = new (typedArrayClass(dtype))(copies[storages.indexOf(storage)].buffer);
      const onWrite = (): void => {
        requireWritable(name, label, value);
        written.add(storage);
      };
      return hostArray(label, { data, dtype, shape, strides, offset, onWrite }, fail);
    });
    const passed = types.slice(0, args.length).map((type, place) => {
      const counter = type.kind === "array" ? type.counter : undefined;
      return counter === undefined ? onHost[place] : hostAppendList(onHost[place] as Out, onHost[counter] as Out);
    });

    for (const k of hostThreads(grid, groupShape, members, fail))
      (source as (...args: unknown[]) => void)(k, ...passed);
    // As after a launch, nothing clean is made from a spoilt input.
    const spoilt = storages.find((storage) => !written.has(storage) && storage.suspicion?.fault?.isReported)?.suspicion;
    for (const storage of written) {
      backend.upload(storage.buffer, copies[storages.indexOf(storage)]);
      if (spoilt || storage.suspicion?.fault?.isReported) storage.suspicion = spoilt;
    }
  } finally {
    for (const storage of storages) storage.release();
  }
}
