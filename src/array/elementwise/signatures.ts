/** The types of the elementwise functions, for the editor. */
import type { DType } from "../../dtype.js";
import type { NDArray } from "../ndarray.js";
import type { Common, Inexact } from "../promotion.js";
import type { HostScalar } from "./align.js";

/** An operand of an elementwise function. At least one must be an array, or `out` must be given. */
export type ArrayOrScalar = NDArray | HostScalar;

/** The options of the elementwise functions, whose operands broadcast as in NumPy. */
export interface ElementwiseOptions<Out extends DType = DType, Asked extends DType = DType> {
  /** Receives the result. It may be any view, and may overlap the inputs. */
  out?: NDArray<Out>;
  /** The dtype of the result, in which it is also computed. By default it follows from the operands' dtypes. */
  dtype?: Asked;
}

export type Part<D extends DType> = D extends "complex64" ? "float32" : D extends "complex128" ? "float64" : D;

/** The result's dtype under each rule, for operands whose common dtype is `D`. */
interface Outcomes<D extends DType> {
  same: D;
  numeric: D extends "bool" ? "int8" : D;
  inexact: Inexact<D>;
  part: Part<D>;
  inexactPart: Part<Inexact<D>>;
  bool: "bool";
}

export type Rule = keyof Outcomes<DType>;

type Or<Given extends DType, Otherwise extends DType> = [Given] extends [never] ? Otherwise : Given;

export type Result<Out extends DType, Asked extends DType, Otherwise extends DType> = NDArray<
  Or<NoInfer<Out>, Or<NoInfer<Asked>, Otherwise>>
>;

export type Unary<R extends Rule> = <A extends ArrayOrScalar, Out extends DType = never, Asked extends DType = never>(
  a: A,
  options?: ElementwiseOptions<Out, Asked>,
) => Result<Out, Asked, Outcomes<Common<A, A>>[R]>;

export type Binary<R extends Rule> = <
  A extends ArrayOrScalar,
  B extends ArrayOrScalar,
  Out extends DType = never,
  Asked extends DType = never,
>(
  a: A,
  b: B,
  options?: ElementwiseOptions<Out, Asked>,
) => Result<Out, Asked, Outcomes<Common<A, B>>[R]>;
