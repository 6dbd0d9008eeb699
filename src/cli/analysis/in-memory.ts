/** An analysis of an image that fits on the device. */
import type { Device } from "../../array/device.js";
import type { NDArray } from "../../array/ndarray.js";
import { readView } from "../../array/read.js";
import type { HostImage } from "../../io/host-image.js";
import type { ImageHeader, StoredImage } from "../../io/stored-image.js";
import { writeStoredImage } from "../../io/write-stored-image.js";
import { renderPreview } from "../../viewer/preview.js";
import type { Progress } from "../progress.js";
import type { Analysis, Finding, LabelFlags, Timings } from "./analysis.js";
import type { Result } from "./result-files.js";

export function resultOf(
  finding: Finding,
  header: ImageHeader,
  { compression }: LabelFlags = {},
  earlier: Timings = {},
): Result {
  const { labels, backdrop } = finding;
  return {
    ...finding,
    device: labels.device,
    timings: { ...earlier, ...finding.timings },
    drawPreview: () => renderPreview(backdrop, finding, header),
    async writeLabels(path, dtype) {
      using narrowed = dtype === labels.dtype ? undefined : labels.astype(dtype);
      await writeStoredImage(finding.command, path, storedOnDevice(narrowed ?? labels, header), {
        compression,
        labels: true,
      });
    },
  };
}

/** A writer takes it a slab at a time, so the download overlaps the writing, and the host never holds all of it. */
function storedOnDevice(array: NDArray, { shape, axes, spacing, unit }: ImageHeader): StoredImage {
  return {
    shape,
    axes,
    spacing,
    unit,
    dtype: array.dtype,
    chunkShape: shape.map(() => 1),
    async readBox(box, target) {
      using part = array.slice(...box.start.map((first, axis) => [first, first + box.shape[axis]] as const));
      await readView("read", part.viewFor("read"), target);
    },
  };
}

/** The result lives in `scope`. */
export async function analyseInMemory(
  scope: Device,
  { stack, milliseconds }: { stack: HostImage; milliseconds: number },
  analysis: Analysis,
  flags: LabelFlags,
  progress: Progress<string>,
): Promise<Result> {
  const uploadStart = performance.now();
  const image = scope.array(stack);
  await scope.synchronize();
  const timings = { read: milliseconds, upload: performance.now() - uploadStart };
  return resultOf(await analysis.run(image, stack, (stage) => progress.begin(stage)), stack, flags, timings);
}
