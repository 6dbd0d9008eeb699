/** The work that is timed. */
import type { NDArray } from "../../array/ndarray.js";
import { gaussian } from "../../image/gaussian/gaussian.js";
import type { SpotsParameters } from "../../workflows/spots/options.js";
import { spots } from "../../workflows/spots/spots.js";
import { blursDiffer, type Floats, type Segmentation, segmentationsDiffer } from "./agreement.js";

export type TaskName = "gaussian" | "spots";

/** The result of one run, which stays on the device until it is read or disposed of. */
export interface Product<Result> extends Disposable {
  read(): Promise<Result>;
  /** The parameters that it was made with, and for `spots` the number of objects. */
  readonly facts: { readonly parameters: object; readonly count?: number };
}

export interface Task<Result> {
  readonly name: TaskName;
  run(image: NDArray): Promise<Product<Result>>;
  /** Says how a result differs from the CPU's, if by more than rounding explains. */
  fault(result: Result, expected: Result): string | undefined;
}

export function gaussianTask(sigma: number | readonly number[]): Task<Floats> {
  return {
    name: "gaussian",
    async run(image) {
      const blurred = gaussian(image, { sigma }) as NDArray<"float32" | "float64">;
      return {
        facts: { parameters: { sigma } },
        read: () => blurred.read(),
        [Symbol.dispose]: () => blurred.dispose(),
      };
    },
    fault: blursDiffer,
  };
}

export function spotsTask(given: SpotsParameters, spacing: readonly number[] | undefined): Task<Segmentation> {
  return {
    name: "spots",
    async run(image) {
      const { labels, objects, parameters, count } = await spots(image, { ...given, spacing });
      return {
        facts: { parameters, count },
        read: async () => ({ labels: await labels.read(), objects }),
        [Symbol.dispose]: () => labels.dispose(),
      };
    },
    fault: segmentationsDiffer,
  };
}
