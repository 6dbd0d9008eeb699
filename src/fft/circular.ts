/** Linear convolution as a part of a circular one, which is a product of spectra. */
import { complexProduct } from "../array/elementwise/complex-math.js";
import { real } from "../array/elementwise/complex-parts.js";
import { libraryMap } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import type { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import type { ComplexType } from "../dtype.js";
import { type Shape, sizeOf } from "../shape.js";
import { runTransform } from "./dispatch.js";
import { paddedLength } from "./factors.js";
import type { Transform } from "./transform.js";

const product = libraryMap("multiplySpectra", complexProduct);

export interface ConvolutionPlan {
  /** The shapes of the two operands, and of the middle part of their full convolution that is wanted. */
  readonly shapes: readonly [Shape, Shape];
  readonly wanted: Shape;
  /** Along the others, the operands broadcast. */
  readonly axes: readonly number[];
  readonly isReal: boolean;
  readonly dtype: ComplexType;
}

export function fullShape([first, second]: readonly Shape[], axes: readonly number[]): Shape {
  return first.map((length, axis) =>
    axes.includes(axis) ? length + second[axis] - 1 : Math.max(length, second[axis]),
  );
}

export class CircularConvolution {
  readonly #work: Workspace;
  readonly #plan: ConvolutionPlan;
  readonly #starts: readonly number[];
  readonly #forward: Transform;

  constructor(work: Workspace, plan: ConvolutionPlan) {
    const { shapes, wanted, axes, isReal, dtype } = plan;
    const full = fullShape(shapes, axes);
    this.#work = work;
    this.#plan = plan;
    this.#starts = full.map((length, axis) => (length - wanted[axis]) >> 1);
    const lengths = axes.map((axis) => {
      // The end may wrap around onto the part that is cut off at the start.
      const least = full[axis] - this.#starts[axis];
      return isReal && axis === axes.at(-1) ? 2 * paddedLength(Math.ceil(least / 2)) : paddedLength(least);
    });
    this.#forward = { isInverse: false, isReal: isReal && axes.length > 0, axes, lengths, scale: 1, dtype };
  }

  /** The second operand's spectrum, which carries the inverse transform's scale. */
  filterOf(second: View): NDArray {
    const scale = 1 / sizeOf(this.#forward.lengths);
    return runTransform(this.#work, second, { ...this.#forward, scale });
  }

  /** Lends the wanted part of the convolution to work that is queued at once. */
  convolve(first: View, filter: NDArray, use: (result: View) => void): void {
    const work = this.#work;
    const { wanted, isReal, dtype } = this.#plan;
    using spectrum = runTransform(work, first, this.#forward);
    const shape = fullShape([spectrum.shape, filter.shape], []);
    const filtered = sizeOf(shape) === spectrum.size ? spectrum : work.empty(shape, dtype);
    const [target, ...factors] = [filtered, spectrum, filter].map((array) => array.viewFor(work.operation));
    product().run(target, factors);
    using whole = runTransform(work, filtered, { ...this.#forward, isInverse: true });
    // Without any axis to transform, real operands have only been made complex.
    using values = isReal ? real(whole) : whole;
    let part: View = values.viewFor(work.operation);
    for (const [axis, length] of wanted.entries()) part = part.sliced(axis, this.#starts[axis], length);
    use(part);
  }
}
