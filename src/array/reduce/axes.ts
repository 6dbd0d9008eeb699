/** The axes of a reduction, in the order of the source's memory and as few as its strides allow. */

/** A number each for the source, the target, the centres, and the place among the reduced elements. */
export type Steps = readonly number[];

export interface Axis {
  readonly length: number;
  readonly isReduced: boolean;
  readonly steps: Steps;
}

export const UNIT_AXIS: Axis = { length: 1, isReduced: false, steps: [0, 0, 0, 0] };

/** A broadcast axis leads to no new memory, so it is as bad a choice for neighbouring threads as any. */
export function spacingOf({ steps }: Axis): number {
  return steps[0] || 2 ** 31;
}

/** The axes come outermost first and run forwards in the source, which moves the origins. */
export function simplifyAxes(given: readonly Axis[], origins: Steps): { axes: Axis[]; origins: Steps } {
  let moved = origins;
  const forwards = given
    .filter(({ length }) => length !== 1)
    .map((axis) => {
      if (axis.steps[0] >= 0) return axis;
      moved = moved.map((origin, operand) => origin + axis.steps[operand] * (axis.length - 1));
      return { ...axis, steps: axis.steps.map((step) => -step) };
    });
  const axes: Axis[] = [];
  for (const axis of forwards.sort((a, b) => spacingOf(b) - spacingOf(a))) {
    const outer = axes.at(-1);
    const continues =
      outer?.isReduced === axis.isReduced &&
      outer.steps.every((step, operand) => step === axis.steps[operand] * axis.length);
    axes.push(continues ? { ...axis, length: (axes.pop() as Axis).length * axis.length } : axis);
  }
  return { axes, origins: moved };
}

/** The innermost of the longest. */
export function longestOf(axes: readonly Axis[]): Axis {
  return axes.reduce((longest, axis) => (axis.length >= longest.length ? axis : longest), axes[0] ?? UNIT_AXIS);
}
