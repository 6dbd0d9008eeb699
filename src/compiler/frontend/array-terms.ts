/** The arrays that a kernel declares, and the members that it sees on every array. */
import { type DType, partCount, partType } from "../../dtype.js";
import type { Memory } from "../ir.js";
import { registerType } from "../scalar-types.js";
import { extentOf, load, locate, requireBelow, store } from "./arrays.js";
import type { Lowering } from "./lowering.js";
import { ArrayTerm, Fields, Getter, Intrinsic, isTuple, type Registers, type Term } from "./terms.js";

/** Longer local arrays would only spill out of the registers. */
const MOST_REGISTERS = 256;

export function membersOfArray(lowering: Lowering, array: ArrayTerm): Fields {
  array.members ??= new Fields(`the array \`${array.name}\`, which has get, set, vec3, mat3, shape, length and dtype`, {
    dtype: array.dtype,
    length: new Getter(() => array.extent()),
    shape: new Getter(() => Array.from({ length: array.rank }, (_, axis) => array.extent(axis))),
    get: new Intrinsic((...coordinates) => loadBlock(lowering, array, coordinates, [])),
    vec3: new Intrinsic((...coordinates) => loadBlock(lowering, array, coordinates, [3])),
    mat3: new Intrinsic((...coordinates) => loadBlock(lowering, array, coordinates, [3, 3])),
    set: new Intrinsic((...args) => storeBlock(lowering, array, args.slice(0, -1), args.at(-1))),
  });
  return array.members;
}

/** A list stands for a whole axis, so a shorter one is as wrong as a longer one. */
export function requireLength(lowering: Lowering, array: ArrayTerm, axis: number, length: number): void {
  const { ir } = lowering;
  if (axis >= array.rank) {
    throw lowering.error(
      `\`${array.name}\` has ${array.rank} axes, and after ${axis} indices none is left for a list.`,
    );
  }
  const difference = ir.op("xor", extentOf(lowering, array, axis), ir.int(length));
  requireBelow(
    lowering,
    difference,
    ir.int(1),
    (bits) =>
      `A list of ${length} does not match axis ${axis} of \`${array.name}\`, which has length ${bits ^ length}.`,
  );
}

/** One element, or as nested lists the block of this shape that the last axes hold. */
function loadBlock(lowering: Lowering, array: ArrayTerm, coordinates: readonly Term[], shape: readonly number[]): Term {
  if (shape.length === 0) return load(lowering, array, locate(lowering, array, coordinates));
  requireLength(lowering, array, coordinates.length, shape[0]);
  return Array.from({ length: shape[0] }, (_, at) => loadBlock(lowering, array, [...coordinates, at], shape.slice(1)));
}

export function storeBlock(lowering: Lowering, array: ArrayTerm, coordinates: readonly Term[], term: Term): undefined {
  if (!isTuple(term)) return store(lowering, array, locate(lowering, array, coordinates), term);
  requireLength(lowering, array, coordinates.length, term.length);
  for (const [at, item] of term.entries()) storeBlock(lowering, array, [...coordinates, at], item);
}

function onChip(space: Memory["space"], dtype: DType, length: number): Memory {
  return { space, dtype: partType(dtype), length: length * partCount(dtype), written: true };
}

export function sharedArray(dtype: DType, length: number): ArrayTerm {
  return new ArrayTerm("k.shared()", dtype, onChip("shared", dtype, length), 1, () => length);
}

export function localArray(lowering: Lowering, dtype: DType, length: number): ArrayTerm {
  const { ir } = lowering;
  const key = lowering.keyOf(lowering.node);
  const memory = onChip("local", dtype, length);
  const zero = ir.constant(registerType(memory.dtype), 0);
  let storage: Memory | Registers = memory;
  if (memory.length <= MOST_REGISTERS && !lowering.inference.localsInMemory.has(key)) {
    const variables = Array.from({ length: memory.length }, () => ir.declare(zero));
    storage = { space: "registers", dtype: memory.dtype, key, variables };
  } else {
    ir.append({ op: "declareArray", memory, args: [] });
    ir.count(ir.int(0), ir.int(memory.length), ir.int(1), (index) =>
      ir.append({ op: "store", memory, args: [index, zero] }),
    );
  }
  return new ArrayTerm("k.local()", dtype, storage, 1, () => length);
}
