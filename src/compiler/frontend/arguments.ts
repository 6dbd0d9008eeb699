/** What a kernel finds in its parameters. */
import { partType } from "../../dtype.js";
import type { Memory, Value } from "../ir.js";
import type { ArrayType, ParameterSource } from "../signature.js";
import { requireLength, storeBlock } from "./array-terms.js";
import { atomic, extentOf } from "./arrays.js";
import { complexTerm } from "./casts.js";
import type { Lowering } from "./lowering.js";
import { ArrayTerm, Fields, Getter, Intrinsic, isTuple, type Placement, type Term, Typed, Weak } from "./terms.js";

/** The terms of the caller's arguments. `memories` receives the buffer of each array, by position. */
export function argumentTerms(lowering: Lowering, names: readonly string[], memories: Map<number, Memory>): Term[] {
  const types = lowering.signature.arguments;
  const terms = types.map((type, argument): Term => {
    const number = (kind: ParameterSource["kind"], item = 0): Weak =>
      new Weak("open", (met) => lowering.parameter({ kind, argument, item, type: met }));
    switch (type.kind) {
      case "number":
        return number("value");
      case "numbers":
        return Array.from({ length: type.length }, (_, item) => number("item", item));
      case "complex":
        return complexTerm(number("part", 0), number("part", 1));
      case "boolean":
        return new Typed(lowering.ir.convert(number("value").as("int32"), "bool"));
      default: {
        const memory: Memory = { space: "global", dtype: partType(type.dtype), length: 0, written: false };
        memories.set(argument, memory);
        return arrayTerm(lowering, type, argument, names[argument], memory);
      }
    }
  });
  const counters = types.map((type) => (type.kind === "array" ? type.counter : undefined));
  return terms
    .filter((_, argument) => !counters.includes(argument))
    .map((term, argument) => {
      const counter = counters[argument];
      return counter === undefined ? term : appendList(lowering, term as ArrayTerm, terms[counter] as ArrayTerm);
    });
}

function arrayTerm(lowering: Lowering, type: ArrayType, argument: number, name: string, memory: Memory): ArrayTerm {
  const { dtype, rank, layout } = type;
  const integer = (kind: ParameterSource["kind"], item = 0): Value =>
    lowering.parameter({ kind, argument, item, type: "int32" });
  // Known strides along the last axis let the CPU load whole vectors.
  const stride = (axis: number): Value =>
    axis < rank - 1 || layout === "strided" ? integer("stride", axis) : lowering.ir.int(layout === "rows" ? 1 : 0);
  const placement: Placement | undefined =
    layout === "plain"
      ? undefined
      : { offset: () => integer("offset"), stride: layout === "shifted" ? undefined : stride };
  const extent = (axis?: number): Term => new Typed(axis === undefined ? integer("length") : integer("shape", axis));
  return new ArrayTerm(name, dtype, memory, rank, extent, placement);
}

function appendList(lowering: Lowering, rows: ArrayTerm, counter: ArrayTerm): Fields {
  const { ir } = lowering;
  const push = (...values: Term[]): Term => {
    const item = values.length === 1 ? values[0] : values;
    if (rows.rank > 1 && !isTuple(item)) throw lowering.error(`\`${rows.name}\` holds rows, so push a list of values.`);
    if (isTuple(item)) requireLength(lowering, rows, 1, item.length);
    const { value: row } = atomic(lowering, "add", counter, 0, [1]) as Typed;
    const fits = ir.op("lt", row, ir.convert(extentOf(lowering, rows, 0), "uint32"));
    // Left to wrap around, the counter would hand out the first rows again.
    const most = ir.constant("uint32", 2 ** 31);
    ir.if(
      fits,
      () => storeBlock(lowering, rows, [new Typed(row)], item),
      () => ir.if(ir.op("le", most, row), () => atomic(lowering, "min", counter, 0, [new Typed(most)])),
    );
    return new Typed(fits);
  };
  return new Fields(`the append list \`${rows.name}\`, which has \`push\` and \`capacity\``, {
    push: new Intrinsic(push),
    capacity: new Getter(() => rows.extent(0)),
  });
}
