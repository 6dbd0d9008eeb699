// Checks of one host array against another. Each gives { passed, detail }.
import { describeShape } from "../plan.js";

export const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;

/** Wraps a comparison of elements, which only sees arrays of one shape that are not empty. */
function ofSameShape(compare) {
  return (ours, theirs) => {
    const [ourShape, theirShape] = [ours, theirs].map(({ shape }) => describeShape(shape));
    if (ourShape === theirShape && ours.data.length > 0) return compare(ours.data, theirs.data, ourShape);
    return { passed: false, detail: `our shape is ${ourShape} and the other is ${theirShape}` };
  };
}

export function differsInAtMost(share) {
  return ofSameShape((ours, theirs, shape) => {
    let differing = 0;
    for (let i = 0; i < ours.length; i++) if (ours[i] !== theirs[i]) differing++;
    const detail = `${differing} of ${shape} values differ (${share ? `at most ${percent(share)}` : "none"} may)`;
    return { passed: differing <= share * ours.length, detail };
  });
}

export const isEqual = differsInAtMost(0);

export function isWithin(tolerance) {
  return ofSameShape((ours, theirs) => {
    // Math.max keeps a NaN, which then fails.
    let error = 0;
    for (let i = 0; i < ours.length; i++) error = Math.max(error, Math.abs(ours[i] - theirs[i]));
    return { passed: error <= tolerance, detail: `largest error ${error.toExponential(1)} (at most ${tolerance})` };
  });
}
