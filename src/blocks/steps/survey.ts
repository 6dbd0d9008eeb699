/** One block's answer to a question about the whole volume. */
import { extrema } from "../../array/extrema.js";
import type { NDArray } from "../../array/ndarray.js";
import { isBigInteger, type TypedArray } from "../../dtype.js";
import { countForOtsu } from "../../image/threshold-otsu.js";
import { intersection, wholeBox } from "../../io/boxes.js";
import { allocate } from "../../io/stored-image.js";
import { countGaps, countKeys, sumSpikes } from "../../workflows/spots/survey.js";
import type { BlockWork, StepContext } from "./context.js";
import type { Question, StepOf } from "./descriptions.js";
import { fetchField } from "./fields.js";

/** A pair or a triple along x belongs to the block of its first voxel. */
const FURTHER_COLUMNS: Partial<Record<Question["type"], number>> = { gaps: 1, spikes: 2 };

async function answer(values: NDArray, question: Question): Promise<TypedArray> {
  switch (question.type) {
    case "range": {
      const range = await extrema(values, question);
      const ends = range ? [range.least, range.greatest] : [];
      return Object.assign(allocate(values.dtype, ends.length), ends);
    }
    case "levels": {
      const parse = isBigInteger(values.dtype) ? BigInt : Number;
      return countForOtsu(values, { least: parse(question.least), greatest: parse(question.greatest) }, question.nbins);
    }
    case "keys":
      return countKeys(values.device, values.size, question.bins, values as NDArray<"float32">);
    case "gaps":
      return countGaps(values, question.bins);
    case "spikes":
      return sumSpikes(values);
  }
}

export async function surveyBlock(
  context: StepContext,
  { field, question }: StepOf<"survey">,
  block: number,
): Promise<BlockWork> {
  const { start, shape } = context.grid.boxOf(block);
  const longer = shape.with(-1, shape[shape.length - 1] + (FURTHER_COLUMNS[question.type] ?? 0));
  const load = await fetchField(context, field, intersection({ start, shape: longer }, wholeBox(context.grid.shape)));
  return async (scope) => ({ answer: await answer((await load(scope)).values, question) });
}
