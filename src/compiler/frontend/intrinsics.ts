/** The kernel's first parameter, `k`: see `Thread` for what each member means. */
import { type DType, isComplex, isDType, isFloat, itemSize } from "../../dtype.js";
import { padTo3D, sizeOf } from "../../shape.js";
import type { AtomicOp, Barrier, Builtin, Memory, ScalarType } from "../ir.js";
import type { Thread } from "../language.js";
import { isInteger, registerType } from "../scalar-types.js";
import * as vectors from "../standard/vectors.js";
import { localArray, sharedArray } from "./array-terms.js";
import { atomic, load, locateQuad, store } from "./arrays.js";
import { cast, castElement } from "./casts.js";
import { fromHost } from "./host-values.js";
import type { Lowering } from "./lowering.js";
import { binary, toBitsValue } from "./operators.js";
import { standardFunctions } from "./standard.js";
import { ArrayTerm, Fields, Getter, Intrinsic, isTuple, Range, type Term, Typed, tableOf } from "./terms.js";
import { commonKind, inCommonType, settle, toOwnValue, toValue } from "./typing.js";

type Members = Partial<Record<keyof Thread, Term | Getter>>;

const MOST_UNROLLED = 4096;
const NO_STEP = "For a step, multiply the index.";
const FLAT = "It works on one axis, so index with `y * width + x`.";
/** Any other member gives way to a constant or helper of its name, so that adding one breaks no kernel. */
const RESERVED = ["index", "group", "groupCount", "thread", "groupSize"];

export function threadObject(lowering: Lowering): Fields {
  const intrinsics = tableOf(placeMembers(lowering), memoryMembers(lowering), numberMembers(lowering));
  lowering.intrinsics = intrinsics;
  const members = Object.entries(lowering.definition.members).map(([name, member]) => {
    if (RESERVED.includes(name))
      throw lowering.error(`The constant or helper \`${name}\` would hide \`k.${name}\`. Rename it.`);
    // An unrolled loop may look at a long table once per item.
    let term: Term;
    const convert = (): Term => {
      term ??= fromHost(lowering, member);
      return term;
    };
    return [name, new Getter(convert)];
  });
  return new Fields(
    "`k`, the first parameter of kernels and helpers, which holds their `constants` and `helpers`",
    tableOf(intrinsics, vectorMembers(lowering), Object.fromEntries(members)),
  );
}

function knownInteger(lowering: Lowering, term: Term, role: string): number {
  if (typeof term === "number" && Number.isInteger(term)) return term;
  throw lowering.error(`${role} must be a whole number that is known at compile time, but ${lowering.identify(term)}.`);
}

function knownDType(lowering: Lowering, term: Term): DType {
  if (isDType(term)) return term;
  throw lowering.error(`Expected the name of a dtype, such as "float32", but ${lowering.identify(term)}.`);
}

function requireGroups(lowering: Lowering): number {
  if (lowering.groupSize !== undefined) return lowering.groupSize;
  throw lowering.error("Only a kernel whose threads form groups has this. Give it a `groupSize` option.");
}

function barrier(lowering: Lowering): undefined {
  if (requireGroups(lowering) === 1) return;
  lowering.quotes.set(lowering.ir.append<Barrier>({ op: "barrier", args: [] }), lowering.quoteLater());
}

function placeMembers(lowering: Lowering): Members {
  const { ir, signature, definition } = lowering;
  const axes = [0, 1, 2].slice(3 - signature.gridRank);
  const along = (op: Builtin["op"]): Term[] => axes.map((axis) => new Typed(ir.builtin(op, axis)));
  const thread = (): Term => (lowering.groupSize === 1 ? new Typed(ir.int(0)) : new Typed(ir.builtin("thread")));
  const inGroup = (get: () => Term): Getter =>
    new Getter(() => {
      requireGroups(lowering);
      return get();
    });

  const indexInGrid = (groupShape: readonly number[]): Term[] =>
    axes.map((axis) => {
      const stride = sizeOf(groupShape.slice(axis + 1));
      const row = binary(lowering, "|", binary(lowering, "/", thread(), stride), 0);
      const within = sizeOf(groupShape.slice(0, axis)) === 1 ? row : binary(lowering, "%", row, groupShape[axis]);
      const start = binary(lowering, "*", new Typed(ir.builtin("position", axis)), groupShape[axis]);
      return binary(lowering, "+", start, within);
    });

  return {
    index: new Getter(() =>
      definition.groupShape ? indexInGrid(padTo3D(definition.groupShape, 1)) : along("position"),
    ),
    group: inGroup(() => along("position")),
    groupCount: inGroup(() => along("extent")),
    thread: inGroup(thread),
    groupSize: inGroup(() => lowering.groupSize),
    spread: new Intrinsic(
      (begin, end) => (end === undefined ? new Range(0, begin) : new Range(begin, end)),
      2,
      NO_STEP,
    ),
    unroll: new Intrinsic(
      (...bounds) => {
        const [begin, end] = [0, ...bounds]
          .slice(-2)
          .map((bound) => knownInteger(lowering, bound, "An unrolled range"));
        if (end - begin > MOST_UNROLLED)
          throw lowering.error(`At most ${MOST_UNROLLED} steps can be unrolled. Use a plain loop.`);
        return Array.from({ length: Math.max(end - begin, 0) }, (_, step) => begin + step);
      },
      2,
      NO_STEP,
    ),
    barrier: new Intrinsic(() => barrier(lowering)),
    broadcast: new Intrinsic((term) => {
      if (requireGroups(lowering) === 1) return term;
      const value = toOwnValue(lowering, term);
      const memory: Memory = { space: "shared", dtype: value.type, length: 1, written: true };
      const isFirst = ir.op("eq", ir.builtin("thread"), ir.int(0));
      ir.if(isFirst, () => ir.append({ op: "store", memory, args: [ir.int(0), value] }));
      barrier(lowering);
      const shared = ir.append({ op: "load", type: value.type, memory, args: [ir.int(0)], uniform: true });
      barrier(lowering);
      return new Typed(shared);
    }),
  };
}

function memoryMembers(lowering: Lowering): Members {
  const asArray = (term: Term): ArrayTerm => {
    if (term instanceof ArrayTerm) return term;
    throw lowering.error(`Expected an array, but ${lowering.identify(term)}.`);
  };
  const asLength = (term: Term): number => {
    const length = knownInteger(lowering, term, "The length");
    if (length < 1) throw lowering.error(`The length must be at least 1, but is ${length}.`);
    return length;
  };
  const atomicMember = (operation: AtomicOp, operands = 1): Intrinsic =>
    new Intrinsic(
      (array, index, ...rest) =>
        atomic(
          lowering,
          operation,
          asArray(array),
          index,
          Array.from({ length: operands }, (_, place) => rest[place]),
        ),
      2 + operands,
      FLAT,
    );

  return {
    isArray: new Intrinsic((term) => term instanceof ArrayTerm),
    local: new Intrinsic(
      (dtype, length) => localArray(lowering, knownDType(lowering, dtype), asLength(length)),
      2,
      FLAT,
    ),
    shared: new Intrinsic(
      (dtype, length) => {
        requireGroups(lowering);
        return sharedArray(knownDType(lowering, dtype), asLength(length));
      },
      2,
      FLAT,
    ),
    load4: new Intrinsic((array, first) =>
      locateQuad(lowering, asArray(array), first).map(([index, wide]) => load(lowering, asArray(array), index, wide)),
    ),
    store4: new Intrinsic((array, first, values) => {
      if (!isTuple(values) || values.length !== 4) throw lowering.error("store4 takes a list of four values.");
      for (const [place, [index, wide]] of locateQuad(lowering, asArray(array), first).entries()) {
        store(lowering, asArray(array), index, values[place], wide);
      }
      return undefined;
    }),
    atomicAdd: atomicMember("add"),
    atomicMin: atomicMember("min"),
    atomicMax: atomicMember("max"),
    atomicAnd: atomicMember("and"),
    atomicOr: atomicMember("or"),
    atomicExchange: atomicMember("exchange"),
    atomicCompareExchange: atomicMember("compareExchange", 2),
  };
}

function vectorMembers(lowering: Lowering): Members {
  const members = standardFunctions(lowering, vectors);
  const counted = Object.entries(vectors).map(([name, { length }]) => [
    name,
    new Intrinsic(members[name as keyof typeof vectors].call, length - 1),
  ]);
  const toFloat = (term: Term): Term =>
    typeof term === "number"
      ? term
      : new Typed(toValue(lowering, term, settle(lowering, commonKind(lowering, [term], "fraction"))));
  // Squares of integers would wrap, and JavaScript has no way to ask for floats that minifiers keep.
  return {
    ...Object.fromEntries(counted),
    norm: new Intrinsic((list) => members.norm.call(isTuple(list) ? list.map(toFloat) : list), 1),
  };
}

function numberMembers(lowering: Lowering): Members {
  const { ir } = lowering;
  const castTo = (type: ScalarType): Intrinsic => new Intrinsic((term) => new Typed(cast(lowering, type, term)));
  return {
    int32: castTo("int32"),
    uint32: castTo("uint32"),
    int64: castTo("int64"),
    uint64: castTo("uint64"),
    float32: castTo("float32"),
    float64: castTo("float64"),
    cast: new Intrinsic((dtype, term) => castElement(lowering, knownDType(lowering, dtype), term)),
    bitcast: new Intrinsic((name, term) => {
      const dtype = knownDType(lowering, name);
      const value = toOwnValue(lowering, term);
      if (itemSize(dtype) !== itemSize(value.type) || value.type === "bool" || isComplex(dtype)) {
        throw lowering.error(`A bit cast keeps the width, so it cannot turn ${value.type} into ${dtype}.`);
      }
      const type = registerType(dtype);
      return new Typed(
        isInteger(type) && isInteger(value.type) ? ir.convert(value, type) : ir.pure("bitcast", type, [value]),
      );
    }),
    fma: new Intrinsic((...terms) =>
      inCommonType(lowering, [terms[0], terms[1], terms[2]], (a, b, c) =>
        isFloat(a.type) ? ir.op("fma", a, b, c) : ir.op("add", ir.op("mul", a, b), c),
      ),
    ),
    popcount: new Intrinsic((term) => new Typed(ir.convert(ir.op("popcount", toBitsValue(lowering, term)), "int32"))),
    isNaN: new Intrinsic((term) => {
      const value = toOwnValue(lowering, term);
      return isFloat(value.type) && new Typed(ir.op("ne", value, value));
    }),
  };
}
