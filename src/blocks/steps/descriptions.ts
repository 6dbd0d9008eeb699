/** Every pass over a volume that a run can ask for. A description is plain data, and holds no path and no code. */
import * as v from "valibot";
import { ALL_PROPERTIES } from "../../image/regions/properties.js";
import { STEP_NAME } from "../run/folder.js";

const whole = v.pipe(v.number(), v.safeInteger());
const count = v.pipe(whole, v.minValue(0));
const length = v.pipe(v.number(), v.finite(), v.minValue(0));
const finite = v.pipe(v.number(), v.finite());
const perAxis = <Item extends v.GenericSchema<number>>(item: Item) =>
  v.pipe(v.array(item), v.minLength(1), v.maxLength(3), v.readonly());
const lengths = v.union([length, perAxis(length)]);
const stepName = v.pipe(v.string(), v.regex(STEP_NAME));
const axis = v.picklist([0, 1, 2]);

export const SHAPE = perAxis(v.pipe(count, v.minValue(1)));

const smoothing = {
  sigma: lengths,
  background: v.union([lengths, v.literal(false)]),
  despike: v.optional(v.boolean()),
};
const cutting = v.strictObject({
  ...smoothing,
  split: v.picklist(["intensity", "shape"]),
  threshold: finite,
  noiseFloor: v.optional(v.strictObject({ background: finite, noise: length })),
});

/** The labels that a step left in runs, each replaced by its entry in the lists of `ids`. */
const painted = v.strictObject({ type: v.literal("painted"), runs: stepName, ids: stepName });

const field = v.variant("type", [
  v.strictObject({ type: v.literal("input") }),
  v.strictObject({ type: v.literal("smooth"), ...smoothing }),
  v.strictObject({ type: v.literal("mask"), cutting, isInverted: v.boolean() }),
  painted,
]);

const bins = v.pipe(v.strictTuple([whole, count, count]), v.readonly());
/** Extremes are text, since they may be 64-bit integers. */
const question = v.variant("type", [
  v.strictObject({ type: v.literal("range"), finiteOnly: v.boolean() }),
  v.strictObject({ type: v.literal("levels"), least: v.string(), greatest: v.string(), nbins: count }),
  v.strictObject({ type: v.picklist(["keys", "gaps"]), bins }),
  v.strictObject({ type: v.literal("spikes") }),
]);

const method = v.variant("type", [
  v.strictObject({ type: v.literal("given") }),
  v.strictObject({ type: v.literal("connected"), field, connectivity: count, background: whole }),
  v.strictObject({ type: v.literal("peaks"), cutting, distances: perAxis(length), reach: perAxis(count) }),
  v.strictObject({
    type: v.literal("necks"),
    field,
    rule: v.strictObject({ spacing: perAxis(length), neck: length, sigma: v.optional(perAxis(length)) }),
    reach: perAxis(count),
  }),
]);

const side = v.pipe(count, v.minValue(1), v.maxValue(2 ** 14));
const picture = v.strictObject({
  views: v.pipe(
    v.array(v.strictObject({ down: axis, across: axis, height: side, width: side })),
    v.maxLength(3),
    v.readonly(),
  ),
  showsSlices: v.boolean(),
});

export const STEP = v.variant("kind", [
  v.strictObject({ kind: v.literal("survey"), field, question }),
  v.strictObject({
    kind: v.literal("peaks"),
    thresholdAbs: finite,
    minDistance: length,
    spacing: perAxis(length),
    border: perAxis(count),
    /** Left out for the maximum norm. */
    pNorm: v.optional(length),
    onePerPlateau: v.boolean(),
  }),
  v.strictObject({
    kind: v.literal("objects"),
    method,
    properties: v.pipe(v.array(v.picklist(ALL_PROPERTIES)), v.readonly()),
    keepsRuns: v.boolean(),
    picture: v.optional(picture),
  }),
  v.strictObject({ kind: v.literal("seams"), pieces: painted, connectivity: count }),
  v.strictObject({
    kind: v.literal("zarr"),
    labels: painted,
    dtype: v.picklist(["uint16", "int32"]),
    spacing: v.optional(perAxis(length)),
    compression: v.picklist(["zstd", "none"]),
    level: count,
    /** The blocks of this step, which are whole chunks. */
    blockShape: SHAPE,
  }),
]);

export type Step = v.InferOutput<typeof STEP>;
export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;
export type Field = v.InferOutput<typeof field>;
export type Painted = v.InferOutput<typeof painted>;
export type Question = v.InferOutput<typeof question>;
export type Method = v.InferOutput<typeof method>;
export type Picture = v.InferOutput<typeof picture>;

/** JSON has no infinity. Nothing lies above NaN either. */
export function finiteLevel(level: number): number {
  return Math.max(level < Number.MAX_VALUE ? level : Number.MAX_VALUE, -Number.MAX_VALUE);
}
