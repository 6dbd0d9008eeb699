/** What NumPy's elementwise functions share: promotion, broadcasting, `out` and `dtype`. */
import { lacksFloat64 } from "../../backends/contract.js";
import type { Helper } from "../../compiler/language.js";
import { FLOAT_FUNCTIONS, type Floats } from "../../compiler/standard/float-functions.js";
import { FORMATS } from "../../compiler/standard/formats.js";
import { type DType, isComplex, isFloat, isInexact, itemSize, partType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { requireDType, requireOptions } from "../arguments.js";
import { NDArray } from "../ndarray.js";
import { asPreciseAs, canStore, commonType, inexactType, promoteTypes, toElement } from "../promotion.js";
import { View } from "../view.js";
import { Workspace } from "../workspace.js";
import { broadcastShape, broadcastsTo, type Operand } from "./align.js";
import { ElementMap } from "./map.js";
import type { Binary, ElementwiseOptions, Rule, Unary } from "./signatures.js";

/** The `k` of an element function. It has the float helpers only where the dtype is float or complex. */
export interface Elements extends Floats {
  /** What the operands have been cast to. */
  readonly dtype: DType;
  readonly bits: number;
}

/** A function of elements for each kind of dtype. A kind that has none is refused. */
export interface Definition<R extends Rule = Rule> {
  readonly rule: R;
  readonly real?: Helper;
  /** For integers and bool, in place of `real`. */
  readonly integer?: Helper;
  /** For bool, in place of `integer`. A text refuses it, and is the remedy. */
  readonly bool?: Helper | string;
  readonly complex?: Helper;
  readonly helpers?: Record<string, Helper>;
  /** How many of the first operands are truth values, and so keep out of the common dtype. */
  readonly flags?: number;
  /** Refuses operands that have no result in this dtype. */
  readonly check?: (operands: readonly Operand[], dtype: DType) => void;
}

interface Casting extends Elements {
  readonly flags: number;
  readonly resultType: DType;
  compute(...elements: unknown[]): number;
}

/** The last cast makes narrow integers wrap even if `out` is wider. */
function castAndCompute(k: Casting, ...elements: number[]): unknown {
  const operands = elements.map((element, place) => k.cast(place < k.flags ? "bool" : k.dtype, element));
  return k.cast(k.resultType, k.compute(...operands));
}

export const OPTION_NAMES = ["out", "dtype"];
const ONE_OPERAND = ["a"];
export const TWO_OPERANDS = ["a", "b"];

export class Ufunc {
  readonly #name: string;
  readonly #names: readonly string[];
  readonly #definition: Definition;
  readonly #maps = new Map<DType, ElementMap>();

  /** `names` has the argument behind each operand. */
  constructor(name: string, names: readonly string[], definition: Definition) {
    this.#name = name;
    this.#names = names;
    this.#definition = definition;
  }

  call(values: unknown[], options?: ElementwiseOptions): NDArray {
    using work = new Workspace(this.#name);
    const operands = this.operands(work, values, options);
    return this.run(work, operands, this.typeFor(operands, options), options?.out);
  }

  /** Checks the arguments, and turns `values` into operands in place. */
  operands(work: Workspace, values: unknown[], options: unknown, known = OPTION_NAMES): Operand[] {
    if (options instanceof NDArray) {
      const problem = { expected: "an object", received: "an array", remedy: "To write to it, pass { out }." };
      throw new ArgumentError(this.#name, { argument: "options", ...problem });
    }
    if (options !== undefined) requireOptions(this.#name, options, known);
    for (let place = 0; place < values.length; place++) values[place] = work.operand(this.#names[place], values[place]);
    return values as Operand[];
  }

  /** The dtype to compute in. As in NumPy, the option `dtype` is that of the result. */
  typeFor(operands: readonly Operand[], options: ElementwiseOptions | undefined): DType {
    const asked = options?.dtype;
    const { rule, flags = 0 } = this.#definition;
    const common = commonType(flags > 0 ? operands.slice(flags) : operands);
    const natural = workingType(rule, common);
    // NumPy widens floats for no `out`, but would have computed integers in double precision anyway.
    if (asked === undefined)
      return options?.out && operands.slice(flags).some(isExactArray) ? asPreciseAs(options.out, natural) : natural;
    requireDType(this.#name, asked);
    const keepsComplex = isComplex(common) && isFloat(asked) && resultType(rule, common) !== common;
    const dtype = rule === "bool" ? natural : keepsComplex ? promoteTypes(asked, "complex64") : asked;
    // A whole number goes into any integer dtype that holds it.
    const fits = (operand: Operand): boolean =>
      operand instanceof View
        ? canStore(operand.dtype, dtype)
        : canStore(commonType([operand]), dtype.startsWith("uint") ? "int64" : dtype);
    if (resultType(rule, workingType(rule, dtype)) === asked && operands.slice(flags).every(fits)) return dtype;
    throw new ArgumentError(this.#name, {
      argument: "dtype",
      expected: `one that it can give for ${common} values, such as ${resultType(rule, natural)}`,
      received: asked,
      remedy: "To convert all the same, use astype().",
    });
  }

  run(work: Workspace, operands: Operand[], dtype: DType, out: NDArray | undefined): NDArray {
    const map = this.#maps.get(dtype) ?? this.#build(operands, dtype);
    const { rule, flags = 0, check } = this.#definition;
    check?.(operands, dtype);
    for (let place = flags; place < operands.length; place++) {
      const operand = operands[place];
      if (!(operand instanceof View)) operands[place] = toElement(this.#name, this.#names[place], operand, dtype);
    }
    if (partType(dtype) === "float64" && out instanceof NDArray && !out.device.features.includes("float64"))
      throw lacksFloat64(this.#name, out.device.id);
    return mapInto(work, map, this.#names, operands, resultType(rule, dtype), out);
  }

  #build(operands: readonly Operand[], dtype: DType): ElementMap {
    const { rule, real, integer = real, bool = integer, complex, helpers, flags = 0 } = this.#definition;
    const compute = isComplex(dtype) ? complex : isFloat(dtype) ? real : dtype === "bool" ? bool : integer;
    if (typeof compute !== "function") throw this.#refusal(operands, dtype, compute);
    const part = partType(dtype);
    const map = new ElementMap(this.#name, castAndCompute, {
      constants: { dtype, bits: 8 * itemSize(dtype), flags, resultType: resultType(rule, dtype) },
      helpers: { ...(isFloat(part) && { ...FLOAT_FUNCTIONS, format: FORMATS[part] }), ...helpers, compute },
      names: this.#names,
    });
    this.#maps.set(dtype, map);
    return map;
  }

  #refusal(operands: readonly Operand[], dtype: DType, remedyForBool: string | undefined): ArgumentError {
    const isToBlame = (operand: Operand): boolean => canStore(dtype, commonType([operand]));
    const [expected, remedy] = remedyForBool
      ? ["numeric", remedyForBool]
      : this.#definition.real
        ? ["real", "Take real() or abs() of it first."]
        : ["integers that one integer dtype holds", "Convert it with astype()."];
    const fallback = commonType(operands) === dtype ? this.#names[operands.length - 1] : "dtype";
    const argument = this.#names[operands.findIndex(isToBlame)] ?? fallback;
    return new ArgumentError(this.#name, { argument, expected, received: dtype, remedy });
  }
}

export function isExactArray(operand: Operand): operand is View {
  return operand instanceof View && !isInexact(operand.dtype);
}

function workingType(rule: Rule, common: DType): DType {
  if (rule === "inexact" || rule === "inexactPart") return inexactType(common);
  return rule === "numeric" && common === "bool" ? "int8" : common;
}

function resultType(rule: Rule, working: DType): DType {
  return rule === "bool" ? rule : rule === "part" || rule === "inexactPart" ? partType(working) : working;
}

/** Runs a map into `out`, to whose shape the operands are broadcast, or into a new array of this dtype. */
export function mapInto(
  work: Workspace,
  map: ElementMap,
  names: readonly string[],
  operands: readonly Operand[],
  dtype: DType,
  out: NDArray | undefined,
): NDArray {
  const shape = broadcastShape(work.operation, names, operands);
  const target = work.output(out, out instanceof NDArray && broadcastsTo(shape, out.shape) ? out.shape : shape, dtype);
  map.run(target.viewFor(work.operation), operands);
  return work.result(target);
}

export function unary<R extends Rule>(name: string, definition: Definition<R>): Unary<R> {
  const ufunc = new Ufunc(name, ONE_OPERAND, definition);
  return ((a, options) => ufunc.call([a], options)) as Unary<R>;
}

export function binary<R extends Rule>(name: string, definition: Definition<R>): Binary<R> {
  const ufunc = new Ufunc(name, TWO_OPERANDS, definition);
  return ((a, b, options) => ufunc.call([a, b], options)) as Binary<R>;
}
