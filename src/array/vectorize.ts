import type { Target } from "../backends/listing.js";
import { resultType } from "../compiler/compile.js";
import type { Helper, ThreadWith } from "../compiler/language.js";
import { type AnyFunction, type ArgumentType, PlainFunction } from "../compiler/signature.js";
import { type Complex, type ComplexType, type DType, isComplex, type RealType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { requireDType, requireFunction, requireOptions } from "./arguments.js";
import { broadcastShape, type HostScalar, type Operand } from "./elementwise/align.js";
import { ElementMap } from "./elementwise/map.js";
import type { NDArray } from "./ndarray.js";
import { isHostScalar } from "./promotion.js";
import { listCode, requireMembers } from "./user-kernel.js";
import { View } from "./view.js";
import { ANY_ARRAY, Workspace } from "./workspace.js";

type Element = number | boolean | Complex;
type Operands<Elements extends readonly unknown[]> = {
  [Place in keyof Elements]: Elements[Place] extends Complex
    ? NDArray<ComplexType> | Complex
    : NDArray | Exclude<HostScalar, Complex>;
};
type ResultType<Result> = [Result] extends [boolean] ? "bool" : [Result] extends [Complex] ? ComplexType : RealType;

/** Each argument is an array or a number, and they broadcast. The options come last. */
export interface Vectorized<Elements extends readonly unknown[], Result> {
  (...operands: Operands<Elements>): NDArray<ResultType<Result>>;
  <D extends DType>(...args: [...Operands<Elements>, options: { out: NDArray<D> } | { dtype: D }]): NDArray<D>;
  /** The code that a call with these arguments becomes. */
  code(target: Target, ...operands: Operands<Elements>): Promise<string>;
}

type Members<Constants, Helpers> =
  | {
      /** Values that are compiled in, as properties of `k`. */
      constants: Constants;
      /** Functions in the kernel language, as methods of `k`. Each takes `k` as its first parameter. */
      helpers?: Helpers;
    }
  | { constants?: Constants; helpers: Helpers };

/**
 * Makes a function of single elements into one of whole arrays, which runs as one launch. With `constants` or
 * `helpers`, the function takes `k` as its first parameter, as a helper does.
 */
export function vectorize<Elements extends number[], Result extends Element>(
  source: (...elements: Elements) => Result,
): Vectorized<Elements, Result>;
export function vectorize<Elements extends Element[], Result extends Element>(
  source: (...elements: Elements) => Result,
): Vectorized<Elements, Result>;
export function vectorize<
  Elements extends number[],
  Result extends Element,
  const Constants extends object = object,
  Helpers extends Record<string, Helper> = Record<never, never>,
>(
  source: (k: ThreadWith<Constants, Helpers>, ...elements: Elements) => Result,
  options: Members<Constants, Helpers>,
): Vectorized<Elements, Result>;
export function vectorize<
  Elements extends Element[],
  Result extends Element,
  const Constants extends object = object,
  Helpers extends Record<string, Helper> = Record<never, never>,
>(
  source: (k: ThreadWith<Constants, Helpers>, ...elements: Elements) => Result,
  options: Members<Constants, Helpers>,
): Vectorized<Elements, Result>;
export function vectorize(source: AnyFunction, options: { constants?: object; helpers?: object } = {}): unknown {
  requireFunction("vectorize", "source", source);
  requireOptions("vectorize", options, ["constants", "helpers"]);
  const vectorized = new VectorizedFunction(
    source,
    requireMembers("vectorize", options),
    Boolean(options.constants ?? options.helpers),
  );
  return Object.assign((...args: unknown[]) => vectorized.call(args), {
    code: (target: Target, ...args: unknown[]) => vectorized.code(target, args),
  });
}

/** What the function comes to for one combination of argument types. */
interface Variant {
  readonly dtype: DType;
  readonly names: readonly string[];
  readonly map: ElementMap;
}

class VectorizedFunction {
  readonly #name: string;
  readonly #variants = new Map<string, Variant>();

  constructor(
    readonly source: AnyFunction,
    readonly members: Record<string, unknown>,
    readonly takesThread: boolean,
  ) {
    this.#name = source.name || "vectorize";
  }

  call(args: readonly unknown[]): NDArray {
    using work = new Workspace(this.#name);
    const { map, result, operands } = this.#prepare(work, args);
    map.run(result.viewFor(this.#name), operands);
    return work.result(result);
  }

  async code(target: Target, args: readonly unknown[]): Promise<string> {
    using work = new Workspace(this.#name);
    const { map, result, operands } = this.#prepare(work, args);
    return listCode(target, map.lower(result.viewFor(this.#name), operands));
  }

  #prepare(work: Workspace, args: readonly unknown[]): { map: ElementMap; result: NDArray; operands: Operand[] } {
    const last = args[args.length - 1];
    const hasOptions = last?.constructor === Object && !isHostScalar(last);
    const options: { out?: NDArray; dtype?: DType } = hasOptions ? (last as object) : {};
    if (hasOptions) requireOptions(this.#name, options, options.out ? ["out"] : ["out", "dtype"]);
    const operands = (hasOptions ? args.slice(0, -1) : args).map((value, place) =>
      work.operand(`argument ${place + 1}`, value),
    );
    const { dtype, names, map } = this.#variantFor(operands);

    // As in a kernel's store, any value is converted on its way into `out`.
    const out = options.out === undefined ? undefined : work.view("out", options.out, ANY_ARRAY);
    const shape = broadcastShape(this.#name, [...names, "out"], out ? [...operands, out] : operands);
    const wanted = out?.dtype ?? requireDType(this.#name, options.dtype ?? dtype);
    if (isComplex(dtype) && !isComplex(wanted)) {
      throw new ArgumentError(this.#name, {
        argument: out ? "out" : "dtype",
        expected: "complex, as the function's result is",
        received: wanted,
        remedy: "Return its `re` or `im` instead.",
      });
    }
    const result = work.output(options.out, shape, wanted);
    return { map, result, operands };
  }

  #variantFor(operands: readonly Operand[]): Variant {
    const key = operands.map((operand) => (operand instanceof View ? operand.dtype : typeof operand)).join();
    const known = this.#variants.get(key);
    if (known) return known;
    const { source, members, takesThread } = this;
    const types = operands.map((operand, buffer): ArgumentType => {
      if (operand instanceof View) return { kind: "array", dtype: operand.dtype, rank: 0, layout: "plain", buffer };
      return { kind: typeof operand === "object" ? "complex" : typeof operand === "boolean" ? "boolean" : "number" };
    });
    const { dtype, names } = resultType(
      { name: this.#name, source, members, groupShape: undefined, isElementwise: true },
      types,
      takesThread,
    );
    const map = new ElementMap(this.#name, takesThread ? source : new PlainFunction(source), {
      constants: members,
      checked: true,
      names,
    });
    this.#variants.set(key, { dtype, names, map });
    return { dtype, names, map };
  }
}
