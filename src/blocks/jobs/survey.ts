/** Questions about a whole volume, each answered in one pass over its blocks. */
import type { Extrema } from "../../array/extrema.js";
import type { Survey } from "../../workflows/spots/survey.js";
import type { Run } from "../run/run.js";
import type { Field, Question } from "../steps/descriptions.js";

const TITLE = "threshold";
/** Two passes find any float32. */
const MOST_BINS = 2 ** 16;

export async function rangeOf(run: Run, field: Field, finiteOnly: boolean): Promise<Extrema | undefined> {
  const step = await run.perform(TITLE, { kind: "survey", field, question: { type: "range", finiteOnly } });
  let range: Extrema | undefined;
  for await (const [least, greatest] of run.records(step, (record) => record.read("answer"))) {
    if (least === undefined) continue;
    range = {
      least: range && range.least < least ? range.least : least,
      greatest: range && range.greatest > greatest ? range.greatest : greatest,
    };
  }
  return range;
}

async function sumOf(run: Run, field: Field, question: Question): Promise<Float64Array> {
  const step = await run.perform(TITLE, { kind: "survey", field, question });
  let total: Float64Array | undefined;
  for await (const part of run.records(step, (record) => record.read<Int32Array | Float64Array>("answer"))) {
    total ??= new Float64Array(part.length);
    for (let bin = 0; bin < part.length; bin++) total[bin] += part[bin];
  }
  return total ?? new Float64Array();
}

export function surveyInBlocks(run: Run, field: Field): Survey {
  return {
    dtype: run.context.input.dtype,
    mostBins: MOST_BINS,
    range: () => rangeOf(run, field, true),
    levels: ({ least, greatest }, nbins) =>
      sumOf(run, field, { type: "levels", least: String(least), greatest: String(greatest), nbins }),
    keys: (bins) => sumOf(run, field, { type: "keys", bins }),
    gaps: (bins) => sumOf(run, { type: "input" }, { type: "gaps", bins }),
    spikes: () => sumOf(run, { type: "input" }, { type: "spikes" }),
  };
}
