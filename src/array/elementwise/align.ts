/** Brings the arrays of an elementwise operation to one shape with as few axes as their strides allow. */
import type { Complex } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { describeShape, type Shape, sameShape } from "../../shape.js";
import { View } from "../view.js";

/** One value on the host: a number, a bigint, a boolean or `{ re, im }`. */
export type HostScalar = number | bigint | boolean | Complex;
export type Operand = View | HostScalar;

/** NumPy's rule. `names` has the argument behind each operand. */
export function broadcastShape(operation: string, names: readonly string[], operands: readonly Operand[]): Shape {
  let common: Shape | undefined;
  for (let place = 0; place < operands.length; place++) {
    const operand = operands[place];
    if (!(operand instanceof View)) continue;
    const joined = common && !sameShape(common, operand.shape) ? joinShapes(common, operand.shape) : operand.shape;
    if (!joined) {
      throw new ArgumentError(operation, {
        argument: names[place],
        expected: `of a shape that broadcasts with ${describeShape(common as Shape)}`,
        received: `of shape ${describeShape(operand.shape)}`,
        remedy: "Counted from the last axis, the lengths must be equal or 1.",
      });
    }
    common = joined;
  }
  return common ?? [];
}

/** The shape that both broadcast to, if there is one. */
export function joinShapes(a: Shape, b: Shape): Shape | undefined {
  const [longer, shorter] = a.length < b.length ? [b, a] : [a, b];
  const others = longer.map((_, axis) => shorter[axis - longer.length + shorter.length] ?? 1);
  if (longer.some((length, axis) => length !== others[axis] && length !== 1 && others[axis] !== 1)) return undefined;
  return longer.map((length, axis) => (length === 1 ? others[axis] : length));
}

export function broadcastsTo(shape: Shape, target: Shape): boolean {
  return sameShape(shape, target) || sameShape(joinShapes(shape, target) ?? [-1], target);
}

/** The target and then the operands, over one shape of at least one axis, in the order of the target's memory. */
export function align(target: View, operands: readonly Operand[]): [View, ...Operand[]] {
  const all = [target, ...operands];
  const { shape, size } = target;
  if (all.every((item) => !(item instanceof View) || (item.isContiguous && item.size === size))) {
    const flat = [size];
    return all.map((item) => (item instanceof View && item.shape.length !== 1 ? item.with(flat) : item)) as [View];
  }

  const spread = all.map((item) => (item instanceof View ? item.broadcast(shape) : item));
  const views = spread.filter((item) => item instanceof View);
  const axes = [...shape.keys()]
    .filter((axis) => shape[axis] > 1)
    .sort((a, b) => Math.abs(target.strides[b]) - Math.abs(target.strides[a]));
  const lengths: number[] = [];
  const innermost: number[] = [];
  for (const axis of axes) {
    const outer = innermost[innermost.length - 1];
    const continues =
      lengths.length > 0 && views.every(({ strides }) => strides[outer] === strides[axis] * shape[axis]);
    lengths.push(continues ? (lengths.pop() as number) * shape[axis] : shape[axis]);
    innermost[lengths.length - 1] = axis;
  }
  const merge = (view: View): View =>
    lengths.length === 0
      ? view.with([1])
      : view.with(
          lengths,
          innermost.map((axis) => view.strides[axis]),
        );
  return spread.map((item) => (item instanceof View ? merge(item) : item)) as [View];
}
