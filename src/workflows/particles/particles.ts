import { greater } from "../../array/elementwise/comparison.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { type Labeling, label } from "../../image/label/label.js";
import { keepLabelsBySize } from "../../image/label/sizes.js";
import type { RegionTable } from "../../image/regions/columns.js";
import { regionProps } from "../../image/regions/region-props.js";
import type { Basins } from "../basins.js";
import { smoothen } from "../spots/smooth.js";
import { surveyOf } from "../spots/survey.js";
import { chooseCut } from "../spots/threshold.js";
import { Stages } from "../stages.js";
import { fillMask, splitEitherWay } from "./fill.js";
import { filterParticles } from "./filter.js";
import { checkParticlesOptions, type ParticlesOptions, type ParticlesStage, type Segmenting } from "./options.js";
import { splitAtNecks } from "./split.js";

export interface ParticlesResult {
  /** 0 is background. */
  readonly labels: NDArray<"int32">;
  /** How many particles were kept. */
  readonly count: number;
  /** How many were too small, too large, or at the edge. */
  readonly dropped: number;
  /** A row per particle, with every property of `regionProps`. Intensities are those before the blur. */
  readonly objects: RegionTable;
  /** The number that was given, or Otsu's. NaN with `labels`, or if the image has no finite voxel. */
  readonly threshold: number;
  /** Whether holes, if there were any, were filled. */
  readonly filled: boolean;
  /** In milliseconds. */
  readonly timings: Readonly<Partial<Record<ParticlesStage, number>>>;
}

const OPERATION = "particles";

/** Separates the bright particles of a 2D or 3D image, or takes a label image, and measures them all. */
export async function particles(image: NDArray, options: ParticlesOptions = {}): Promise<ParticlesResult> {
  using work = new Workspace(OPERATION);
  const source = work.borrow("image", image, { ranks: [2, 3], integer: options?.labels === true });
  const { spacing, filters, segmenting } = checkParticlesOptions(options, source.ndim);
  const stages = new Stages(OPERATION, work.device, options.onProgress);

  const found = segmenting && (await segment(stages, source, segmenting));
  const { labels, count, dropped } = await stages.run("filter", async () =>
    filterParticles(found ?? (await keepLabelsBySize(OPERATION, source, {})), filters),
  );
  const intensity = segmenting && source;
  const objects = await stages.run("measure", () => regionProps(labels, { intensity, spacing, properties: "all" }));
  return {
    labels: work.result(labels),
    count,
    dropped,
    objects,
    threshold: found?.threshold ?? Number.NaN,
    filled: found?.filled ?? false,
    timings: stages.timings,
  };
}

async function segment(
  stages: Stages<ParticlesStage>,
  image: NDArray,
  { sigma, threshold: rule, fill, necks }: Segmenting,
): Promise<Labeling & { threshold: number; filled: boolean }> {
  const smooth = await stages.run("blur", () => smoothen(image, { sigma, background: false }));
  const [threshold, solid] = await stages.run("threshold", async () => {
    const cut = await chooseCut(surveyOf(image, smooth), { threshold: rule, split: "shape" });
    return [cut.threshold, greater(smooth, cut.threshold)] as const;
  });
  smooth.dispose();
  const mask = await stages.run("fill", () => (fill ? fillMask(solid) : solid));
  const split = await stages.run("split", async () => {
    if (!necks) return { ...(await label(mask)), filled: fill !== false };
    const atNecks = (either: NDArray<"bool">): Promise<Basins> => splitAtNecks(either, necks);
    const basins =
      fill === "auto"
        ? await splitEitherWay(solid, mask, necks.spacing, atNecks)
        : { ...(await atNecks(mask)), filled: fill };
    return { labels: basins.labels, count: basins.places.size, filled: basins.filled };
  });
  return { ...split, threshold };
}
