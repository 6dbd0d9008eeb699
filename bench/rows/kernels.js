// Kernels as a user writes them, with bounds checks on.
import { kernel, vectorize } from "voxkiln";
import { isWithin } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { moveToHost } from "../host.js";
import { blurredNoise, uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";
import { voxelsIn } from "../plan.js";

const FIRST_LAUNCHES = 5;

const fiveOperations = vectorize((a, b) => Math.sqrt(a * a + b * b) - 0.5);

function laplacian(k, u, out) {
  const [z, y, x] = k.index;
  const [depth, height, width] = u.shape;
  if (z > 0 && y > 0 && x > 0 && z < depth - 1 && y < height - 1 && x < width - 1) {
    const around =
      u.get(z - 1, y, x) +
      u.get(z + 1, y, x) +
      u.get(z, y - 1, x) +
      u.get(z, y + 1, x) +
      u.get(z, y, x - 1) +
      u.get(z, y, x + 1);
    out.set(z, y, x, around - k.weight * u.get(z, y, x));
  }
}

const stencilWith = (weight) => kernel(laplacian, { constants: { weight } });

function stencilRow(plan, name, { task, target, tolerance }, time) {
  return {
    name,
    inputs: { image: input(uniformNoise, plan.cube) },
    skipped: plan.pick({ cpu: "its peer is Numba CUDA" }),
    async run(bench, { image }) {
      const out = image.device.zeros(image.shape);
      const timed = await time(bench, (stencil) => stencil.launch(image.shape, image, out));
      const ours = { ...timed, result: await moveToHost(out) };
      return await withPeer(bench, ours, {
        task,
        args: { image },
        check: isWithin(tolerance),
        target: plan.pick({ cuda: target }),
      });
    },
  };
}

export function kernelRows(plan) {
  const length = [plan.isGpu ? voxelsIn(plan.cube) : 2 ** 24];
  return [
    {
      name: "vectorize, five operations",
      inputs: { image: input(uniformNoise, length), other: input(blurredNoise, length) },
      async run(bench, args) {
        const ours = await bench.stopwatch.measure(() => fiveOperations(args.image, args.other));
        return await withPeer(bench, ours, {
          task: "five_operations",
          args,
          check: isWithin(1e-6),
          target: plan.pick({ cpu: 3 }),
        });
      },
    },
    stencilRow(plan, "stencil", { task: "stencil", target: 1, tolerance: 2e-6 }, ({ stopwatch }, launch) => {
      const stencil = stencilWith(6);
      return stopwatch.time(() => launch(stencil));
    }),
    // A weight that is a little off each time keeps the driver's cache from answering, on both sides.
    stencilRow(
      plan,
      "stencil's first launch",
      { task: "first_stencil", target: 3, tolerance: 2e-2 },
      async ({ device }, launch) => {
        const first = () => launch(stencilWith(6 + Math.random() / 100));
        return { timing: await device.time(first, { repeats: FIRST_LAUNCHES, warmups: 1 }) };
      },
    ),
  ];
}
