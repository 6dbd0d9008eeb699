// WebGPU's targets are set against our own CUDA path on the same card.
import { listDevices, openDevice } from "voxkiln";
import { figure } from "./figures.js";
import { copyToHost } from "./host.js";
import { Stopwatch } from "./stopwatch.js";

const MOST_TIMES_CUDA = 2;

/** On WebGPU, adds to a row how its time compares with that of `work` on the same image under CUDA. */
export async function withCudaTime({ device }, row, work, image) {
  if (device.kind !== "webgpu" || !(await listDevices()).some(({ kind }) => kind === "cuda")) return row;
  const cuda = await openDevice("cuda");
  try {
    const copy = cuda.array(await copyToHost(image));
    const { timing } = await new Stopwatch(cuda, { profile: false }).time(() => work(copy));
    const ratio = figure(row.timing.median / timing.median, "x our time on CUDA", { atMost: MOST_TIMES_CUDA });
    return { ...row, figures: [ratio, figure(timing.median, "ms on CUDA"), ...row.figures] };
  } finally {
    cuda.dispose();
  }
}
