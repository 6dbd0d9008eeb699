import { DTYPES, isComplex } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { checkOptionNames } from "./arguments.js";
import type { OpenOptions } from "./image-file.js";

export const OPEN_OPTIONS = ["raw", "level", "series", "rescale"];
export const RAW_DTYPES = DTYPES.filter((dtype) => !isComplex(dtype));

const isIndex = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;

/** Other names are passed over, so that one object can also hold a selection. */
export function checkOpenOptions(
  operation: string,
  { raw, level = 0, series = 0, rescale = false }: OpenOptions,
): void {
  function demand(holds: boolean, argument: string, expected: string, value: unknown): void {
    if (!holds) throw new ArgumentError(operation, { argument, expected, received: describeValue(value) });
  }
  demand(isIndex(level), "level", "a whole number, counted from 0", level);
  demand(isIndex(series), "series", "a whole number, counted from 0", series);
  demand(typeof rescale === "boolean", "rescale", "true or false", rescale);
  if (raw === undefined) return;
  checkOptionNames(operation, raw, ["shape", "dtype", "bigEndian", "offset"], "raw");
  const { shape, dtype, bigEndian = false, offset = 0 } = raw;
  const isShape = Array.isArray(shape) && shape.length > 0 && shape.every((length) => isIndex(length) && length > 0);
  demand(isShape, "raw.shape", "a list of whole numbers above 0, such as [z, y, x]", shape);
  demand(RAW_DTYPES.includes(dtype), "raw.dtype", `one of ${RAW_DTYPES.join(", ")}`, dtype);
  demand(typeof bigEndian === "boolean", "raw.bigEndian", "true or false", bigEndian);
  demand(isIndex(offset), "raw.offset", "a whole number of bytes", offset);
}
