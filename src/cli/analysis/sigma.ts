import { DEFAULT_TRUNCATE, weightsFor } from "../../image/gaussian/gaussian.js";
import { explainFailure, UsageError } from "../failures.js";

/** The library knows the limit, but would state it only after an image has been read. */
export function checkSigmaSize(sigma: number | readonly number[] = 0): void {
  try {
    weightsFor("blur", Math.max(...[sigma].flat()), 1, DEFAULT_TRUNCATE);
  } catch (cause) {
    throw new UsageError(explainFailure(cause).replace("`sigma`", "--sigma"), { cause });
  }
}
