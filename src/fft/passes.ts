/** Transforms of a length that has butterflies, in as few passes over the array as the blocks allow. */
import type { NDArray } from "../array/ndarray.js";
import type { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import { type ComplexType, type FloatType, partType } from "../dtype.js";
import { ceilDivide } from "../shape.js";
import { hasButterflies, radixSetFor, splitIntoPasses, stagesOf } from "./factors.js";
import type { BlockLimits } from "./kernels/block.js";
import { CPU_LIMITS } from "./kernels/cpu-block.js";
import { gpuLimits } from "./kernels/gpu-block.js";
import type { Packing } from "./kernels/packings.js";
import { cpuPass, gpuPass } from "./kernels/pass.js";
import { orderTable, rootTable, twiddleTable } from "./tables.js";

/** A complex transform of the lines of plain arrays of shape [outer, samples, inner]. The target keeps what fits. */
export interface LineTransform {
  readonly dtype: ComplexType;
  readonly length: number;
  /** 1 for a forward transform, and -1 for an inverse one. */
  readonly sign: number;
  readonly scale: number;
  /** How many samples of each source line count. Zeros follow them. */
  readonly sourceCount: number;
  readonly reads?: Packing;
  readonly writes?: Packing;
  /** What the samples are multiplied by on their way in and out. */
  readonly before?: View<ComplexType>;
  readonly after?: View<ComplexType>;
}

/** Enough for any line of a block. The list has one length, since a kernel is compiled for each. */
const MOST_STAGES = 8;

function limitsFor({ device: { capabilities } }: Workspace, dtype: ComplexType): BlockLimits {
  return capabilities.wideGroups ? gpuLimits(capabilities, dtype) : CPU_LIMITS;
}

export function takesOnePass(work: Workspace, dtype: ComplexType, length: number, inner: number): boolean {
  const { longestRow, longestColumn } = limitsFor(work, dtype);
  return length <= (inner === 1 ? longestRow : longestColumn) && hasButterflies(length);
}

/** The source may be the target. */
export function runPasses(work: Workspace, source: View, target: View, transform: LineTransform): void {
  const { dtype, length } = transform;
  const [outer, , inner] = source.shape;
  if (takesOnePass(work, dtype, length, inner)) {
    runPass(work, source, target, transform, length, 1);
    return;
  }
  const { reads, before, sourceCount, ...last } = transform;
  const between = { dtype, length, sign: transform.sign, scale: 1, sourceCount: length };
  let previous: NDArray | undefined;
  let done = 1;
  for (const size of splitIntoPasses(length, limitsFor(work, dtype).longestPart)) {
    const next = done * size < length ? work.empty([outer, length, inner], dtype) : undefined;
    const step = { ...between, ...(previous ? {} : { reads, before, sourceCount }), ...(next ? {} : last) };
    runPass(
      work,
      previous?.viewFor(work.operation) ?? source,
      next?.viewFor(work.operation) ?? target,
      step,
      size,
      done,
    );
    previous?.dispose();
    previous = next;
    done *= size;
  }
}

function runPass(work: Workspace, source: View, target: View, step: LineTransform, size: number, done: number): void {
  const { dtype, length, reads = "plain", writes = "plain" } = step;
  const [outer, sourceLength, inner] = source.shape;
  const { cells, linesPerBlock } = limitsFor(work, dtype);
  const lineCount = outer * inner * (length / size);
  const width = linesPerBlock(size, lineCount);
  const isPartial = size < length;
  const needsRoots = isPartial || reads === "tangled" || writes === "untangled";
  const stages = stagesOf(size);
  const twiddles = twiddleTable(work, size, dtype);
  const pass = (work.device.capabilities.wideGroups ? gpuPass : cpuPass).with({
    dtype,
    partType: partType(dtype) as FloatType,
    cells,
    radices: radixSetFor(size),
    reads,
    writes,
    isPartial,
    hasBefore: step.before !== undefined,
    hasAfter: step.after !== undefined,
  });
  // The twiddles stand in for the tables that are not read.
  pass.launch(
    [ceilDivide(lineCount, width)],
    source,
    target,
    twiddles,
    orderTable(work, size),
    needsRoots ? rootTable(work, 2 * length, dtype) : twiddles,
    step.before ?? twiddles,
    step.after ?? twiddles,
    Array.from({ length: MOST_STAGES }, (_, stage) => stages[stage] ?? 1),
    [length, size, done, inner, lineCount, width],
    [sourceLength, step.sourceCount, target.shape[1]],
    [step.sign, step.scale],
  );
}
