/** Finding, reading and writing the elements of arrays inside a kernel. */
import { isComplex, isFloat, itemSize, partType } from "../../dtype.js";
import type { Builder } from "../builder.js";
import type { AtomicOp, Memory, Value, Variable, WideAccess } from "../ir.js";
import { isWide, registerType } from "../scalar-types.js";
import { cast, complexTerm, storedParts, toRegister } from "./casts.js";
import type { Lowering } from "./lowering.js";
import { binary } from "./operators.js";
import { type ArrayTerm, type Registers, type Term, Typed } from "./terms.js";
import { toIndex, toValue } from "./typing.js";

type Complaint = (value: number, limit: number) => string;

/** Checks that `value` is from 0 to below `limit`: now if both are known, else in a checked kernel when it runs. */
export function requireBelow(lowering: Lowering, value: Value, limit: Value, describe: Complaint): void {
  if (value.op === "constant" && limit.op === "constant") {
    if (value.value >= 0 && value.value < limit.value) return;
    throw lowering.error(describe(Number(value.value), Number(limit.value)));
  }
  const { signature, ir, checkSites } = lowering;
  if (!signature.checked || !ir.check(value, limit, checkSites.length)) return;
  const quote = lowering.quoteLater();
  checkSites.push((...found) => `${describe(...found)}\n${quote()}`);
}

export function extentOf(lowering: Lowering, array: ArrayTerm, axis?: number): Value {
  return toValue(lowering, array.extent(axis), "int32");
}

function checkedIndex(lowering: Lowering, array: ArrayTerm, term: Term, axis?: number): Value {
  const index = toIndex(lowering, term);
  if (lowering.signature.checked === "helpers" && array.storage.space === "global") return index;
  requireBelow(lowering, index, extentOf(lowering, array, axis), (at, limit) => {
    const subject = axis === undefined || array.rank === 1 ? "" : `axis ${axis} of `;
    return `Index ${at} is outside ${subject}\`${array.name}\`, which has length ${limit}.`;
  });
  return index;
}

/** The place in memory of the element with these indices, counted in elements. */
function placeOfIndices(lowering: Lowering, array: ArrayTerm, indices: readonly Value[]): Value {
  const { ir } = lowering;
  const { offset, stride } = array.placement ?? {};
  const start = offset?.() ?? ir.int(0);
  if (stride) return indices.reduce((sum, index, axis) => ir.op("add", sum, ir.op("mul", index, stride(axis))), start);
  const flat = indices.reduce(
    (rows, index, axis) =>
      axis === 0 ? index : ir.op("add", ir.op("mul", rows, extentOf(lowering, array, axis)), index),
    ir.int(0),
  );
  return ir.op("add", start, flat);
}

export function locate(lowering: Lowering, array: ArrayTerm, coordinates: readonly Term[]): Value {
  if (coordinates.length !== array.rank) {
    throw lowering.error(`\`${array.name}\` has ${array.rank} axes, but is given ${coordinates.length} indices.`);
  }
  const indices = coordinates.map((coordinate, axis) => checkedIndex(lowering, array, coordinate, axis));
  return placeOfIndices(lowering, array, indices);
}

export function locateFlat(lowering: Lowering, array: ArrayTerm, flatIndex: Term): Value {
  const { ir } = lowering;
  const { placement, rank } = array;
  let rest = checkedIndex(lowering, array, flatIndex);
  if (!placement?.stride) return placement ? ir.op("add", placement.offset(), rest) : rest;
  const indices: Value[] = [];
  for (let axis = rank - 1; axis > 0; axis--) {
    // Empty arrays count as plain, so this is never 0.
    const length = extentOf(lowering, array, axis);
    const rows = ir.op("div", rest, length);
    indices.unshift(ir.op("sub", rest, ir.op("mul", rows, length)));
    rest = rows;
  }
  return placeOfIndices(lowering, array, [rest, ...indices]);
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
  const fusable = array.storage.space !== "local" && itemSize(array.dtype) === 4 && !array.placement;
  return [0, 1, 2, 3].map((position) => [
    locateFlat(lowering, array, binary(lowering, "+", first, position)),
    fusable ? { quad, position } : undefined,
  ]);
}

function registerAt(lowering: Lowering, { variables, key }: Registers, index: Value): Variable {
  if (index.op === "constant") return variables[Number(index.value)];
  lowering.learn(lowering.inference.localsInMemory, key);
  // Any register will do, since this round's code is thrown away.
  return variables[0];
}

/** The indices in memory of an element's one or two parts. */
function partsAt({ ir }: Lowering, { dtype }: ArrayTerm, place: Value): Value[] {
  if (!isComplex(dtype)) return [place];
  const first = ir.op("mul", place, ir.int(2));
  return [first, ir.op("add", first, ir.int(1))];
}

export function load(lowering: Lowering, array: ArrayTerm, place: Value, wide?: WideAccess): Term {
  const { ir } = lowering;
  const { storage } = array;
  const parts = partsAt(lowering, array, place).map((index) => {
    if (storage.space === "registers") return new Typed(ir.read(registerAt(lowering, storage, index)));
    const value = ir.append({ op: "load", type: registerType(storage.dtype), memory: storage, args: [index], wide });
    lowering.quotes.set(value, lowering.quoteLater());
    return new Typed(value);
  });
  return parts.length === 2 ? complexTerm(parts[0], parts[1]) : parts[0];
}

export function store(lowering: Lowering, array: ArrayTerm, place: Value, term: Term, wide?: WideAccess): undefined {
  const { ir } = lowering;
  const { storage } = array;
  const parts = storedParts(array.dtype, term);
  partsAt(lowering, array, place).forEach((index, part) => {
    if (storage.space === "registers") {
      ir.assign(registerAt(lowering, storage, index), cast(lowering, storage.dtype, parts[part]));
    } else {
      storage.written = true;
      ir.append({
        op: "store",
        memory: storage,
        args: [index, toRegister(lowering, storage.dtype, parts[part])],
        wide,
      });
    }
  });
}

export function atomic(
  lowering: Lowering,
  operation: AtomicOp,
  array: ArrayTerm,
  flatIndex: Term,
  operands: Term[],
): Term {
  const { ir } = lowering;
  const { dtype, storage, name } = array;
  if (storage.space === "registers" || storage.space === "local") {
    throw lowering.error("A local array belongs to one thread and needs no atomics. Assign to it instead.");
  }
  if (itemSize(dtype) < 4 || isComplex(dtype)) {
    throw lowering.error(`Atomics take arrays of 32- or 64-bit integers or floats, but \`${name}\` is ${dtype}.`);
  }
  if (isFloat(dtype) && (operation === "and" || operation === "or")) {
    throw lowering.error(`This atomic takes integer arrays, but \`${name}\` is ${dtype}.`);
  }
  storage.written = true;
  const type = registerType(partType(dtype));
  const index = locateFlat(lowering, array, flatIndex);
  const values = operands.map((term) => toValue(lowering, term, type));
  if (isFloat(type) && operation !== "add") return new Typed(atomicOnBits(ir, operation, storage, index, values));
  return new Typed(ir.append({ op: "atomic", operation, type, memory: storage, args: [index, ...values] }));
}

/** No target has these atomics for floats. */
function atomicOnBits(ir: Builder, operation: AtomicOp, memory: Memory, index: Value, floats: readonly Value[]): Value {
  const [wanted] = floats;
  const type = isWide(wanted.type) ? "uint64" : "uint32";
  const toFloat = (value: Value): Value => ir.pure("bitcast", wanted.type, [value]);
  const apply = (change: AtomicOp, ...operands: Value[]): Value =>
    ir.append({ op: "atomic", operation: change, type, memory, args: [index, ...operands] });
  const bits = floats.map((value) => ir.pure("bitcast", type, [value]));
  if (operation !== "min" && operation !== "max") return toFloat(apply(operation, ...bits));

  const seen = ir.declare(apply("or", ir.constant(type, 0)));
  ir.block("loop", (loop) => {
    const expected = ir.read(seen);
    const order = operation === "min" ? [wanted, toFloat(expected)] : [toFloat(expected), wanted];
    ir.if(ir.op("not", ir.op("lt", ...order)), () => ir.exit(loop));
    const found = apply("compareExchange", expected, bits[0]);
    ir.if(ir.op("eq", found, expected), () => ir.exit(loop));
    ir.assign(seen, found);
  });
  return toFloat(ir.read(seen));
}
