/** Reading, writing and declaring arrays inside a kernel. */
import { type DType, isFloat, isSigned, itemSize } from "../../dtype.js";
import type { AtomicOp, Memory, Value, Variable, WideAccess } from "../ir.js";
import { registerType } from "../scalar-types.js";
import type { Lowering } from "./lowering.js";
import { binary } from "./operators.js";
import { ArrayTerm, Fields, Getter, Intrinsic, type Registers, type Term, Typed } from "./terms.js";
import { toIndex, toOwnValue, toValue } from "./typing.js";

/** Longer local arrays would only spill out of the registers. */
const MOST_REGISTERS = 256;

/** The properties that a kernel sees on an array. */
export function arrayMembers(lowering: Lowering, array: ArrayTerm): Fields {
  return new Fields(`the array \`${array.name}\``, {
    dtype: array.dtype,
    length: new Getter(() => array.extent()),
    shape: new Getter(() => Array.from({ length: array.rank }, (_, axis) => array.extent(axis))),
    get: new Intrinsic((...coordinates) => load(lowering, array, locate(lowering, array, coordinates))),
    set: new Intrinsic((...args) => store(lowering, array, locate(lowering, array, args.slice(0, -1)), args.at(-1))),
  });
}

function check(lowering: Lowering, array: ArrayTerm, index: Value, axis?: number): void {
  const length = toValue(lowering, array.extent(axis), "int32");
  const subject = axis === undefined || array.rank === 1 ? `\`${array.name}\`` : `axis ${axis} of \`${array.name}\``;
  requireBelow(lowering, index, length, (at, limit) => `Index ${at} is outside ${subject}, which has length ${limit}.`);
}

/** Checks that `value` is from 0 to below `limit`: now if both are known, else in a checked kernel when it runs. */
function requireBelow(
  lowering: Lowering,
  value: Value,
  limit: Value,
  describe: (value: number, limit: number) => string,
): void {
  if (value.op === "constant" && limit.op === "constant") {
    if (value.value >= 0 && value.value < limit.value) return;
    throw lowering.error(describe(Number(value.value), Number(limit.value)));
  }
  if (!lowering.signature.checked) return;
  const quote = lowering.quote();
  const site = lowering.checkSites.push((...found) => `${describe(...found)}\n${quote}`) - 1;
  lowering.ir.append({ op: "check", site, args: [value, limit] });
}

export function locateFlat(lowering: Lowering, array: ArrayTerm, flatIndex: Term): Value {
  const index = toIndex(lowering, flatIndex);
  check(lowering, array, index);
  return index;
}

function locate(lowering: Lowering, array: ArrayTerm, coordinates: readonly Term[]): Value {
  const { ir } = lowering;
  if (coordinates.length !== array.rank) {
    throw lowering.error(`\`${array.name}\` has ${array.rank} axes, but is given ${coordinates.length} indices.`);
  }
  return coordinates.reduce<Value>((flat, coordinate, axis) => {
    const index = toIndex(lowering, coordinate);
    check(lowering, array, index, axis);
    return axis === 0 ? index : ir.op("add", ir.op("mul", flat, toValue(lowering, array.extent(axis), "int32")), index);
  }, ir.int(0));
}

function registerAt(lowering: Lowering, { variables, key }: Registers, index: Value): Variable {
  if (index.op === "constant") return variables[Number(index.value)];
  lowering.inference.localsInMemory.add(key);
  lowering.inference.changed = true;
  return variables[0];
}

export function load(lowering: Lowering, { dtype, storage }: ArrayTerm, index: Value, wide?: WideAccess): Term {
  const { ir } = lowering;
  if (storage.space === "registers") return new Typed(ir.read(registerAt(lowering, storage, index)));
  return new Typed(ir.append({ op: "load", type: registerType(dtype), memory: storage, args: [index], wide }));
}

export function store(
  lowering: Lowering,
  { dtype, storage }: ArrayTerm,
  index: Value,
  term: Term,
  wide?: WideAccess,
): undefined {
  const { ir } = lowering;
  if (storage.space === "registers") {
    ir.assign(registerAt(lowering, storage, index), cast(lowering, dtype, term));
  } else {
    storage.written = true;
    ir.append({ op: "store", memory: storage, args: [index, toRegister(lowering, dtype, term)], wide });
  }
}

function toRegister(lowering: Lowering, dtype: DType, term: Term): Value {
  // As in NumPy, all that is not zero is true, NaN too.
  if (dtype === "bool") return lowering.ir.convert(toOwnValue(lowering, term), "bool");
  return toValue(lowering, term, registerType(dtype));
}

/** What an element of this dtype holds after `term` is stored in it. */
export function cast(lowering: Lowering, dtype: DType, term: Term): Value {
  const { ir } = lowering;
  const value = toRegister(lowering, dtype, term);
  if (value.type === dtype) return value;
  const spare = ir.int(32 - 8 * itemSize(dtype));
  if (isSigned(dtype)) return ir.op("shr", ir.op("shl", value, spare), spare);
  return ir.op("and", value, ir.int(2 ** (8 * itemSize(dtype)) - 1));
}

/** The four elements from `first` on, each with its share of one wide access. */
export function locateQuad(lowering: Lowering, array: ArrayTerm, first: Term): [Value, WideAccess | undefined][] {
  const quad = {};
  const { ir } = lowering;
  const excess = ir.op("and", toIndex(lowering, first), ir.int(3));
  requireBelow(
    lowering,
    excess,
    ir.int(1),
    (by) => `The first index into \`${array.name}\` is ${by} past a multiple of 4.`,
  );
  const fusable = array.storage.space !== "local" && itemSize(array.dtype) === 4;
  return [0, 1, 2, 3].map((position) => [
    locateFlat(lowering, array, binary(lowering, "+", first, position)),
    fusable ? { quad, position } : undefined,
  ]);
}

export function atomic(
  lowering: Lowering,
  operation: AtomicOp,
  array: ArrayTerm,
  flatIndex: Term,
  operands: Term[],
): Term {
  const { dtype, storage, name } = array;
  if (storage.space === "registers" || storage.space === "local") {
    throw lowering.error("A local array belongs to one thread and needs no atomics. Assign to it instead.");
  }
  if (itemSize(dtype) < 4 || (isFloat(dtype) && operation !== "add")) {
    const takes = operation === "add" ? "32- and 64-bit arrays" : "32- and 64-bit integer arrays";
    throw lowering.error(`This atomic takes ${takes}, but \`${name}\` is ${dtype}.`);
  }
  storage.written = true;
  const type = registerType(dtype);
  const args = [locateFlat(lowering, array, flatIndex), ...operands.map((term) => toValue(lowering, term, type))];
  return new Typed(lowering.ir.append({ op: "atomic", operation, type, memory: storage, args }));
}

export function sharedArray(dtype: DType, length: number): ArrayTerm {
  return new ArrayTerm("k.shared()", dtype, { space: "shared", dtype, length, written: true }, 1, () => length);
}

export function localArray(lowering: Lowering, dtype: DType, length: number): ArrayTerm {
  const { ir } = lowering;
  const key = lowering.keyOf(lowering.node);
  const zero = ir.constant(registerType(dtype), 0);
  let storage: Memory | Registers;
  if (length <= MOST_REGISTERS && !lowering.inference.localsInMemory.has(key)) {
    storage = { space: "registers", key, variables: Array.from({ length }, () => ir.declare(zero)) };
  } else {
    const memory: Memory = { space: "local", dtype, length, written: true };
    ir.append({ op: "declareArray", memory, args: [] });
    ir.count(ir.int(0), ir.int(length), ir.int(1), (index) => ir.append({ op: "store", memory, args: [index, zero] }));
    storage = memory;
  }
  return new ArrayTerm("k.local()", dtype, storage, 1, () => length);
}
