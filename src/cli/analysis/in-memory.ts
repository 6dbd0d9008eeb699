/** An analysis of an image that fits on the device. */
import type { Device } from "../../array/device.js";
import type { HostImage } from "../../io/host-image.js";
import type { ImageHeader } from "../../io/stored-image.js";
import { writeImage } from "../../io/write-image.js";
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
  const { shape, axes, spacing, unit } = header;
  return {
    ...finding,
    device: labels.device,
    timings: { ...earlier, ...finding.timings },
    drawPreview: () => renderPreview(backdrop, finding, header),
    async writeLabels(path, dtype) {
      using narrowed = dtype === labels.dtype ? undefined : labels.astype(dtype);
      await writeImage(
        path,
        { data: await (narrowed ?? labels).read(), shape, axes, spacing, unit },
        { compression, labels: true },
      );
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
