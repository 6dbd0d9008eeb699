import { correlate, gaussianLaplace, uniformFilter, zoom } from "voxkiln/image";
import { isWithin } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { blurredNoise, uniformNoise } from "../inputs/noise.js";
import { input } from "../inputs/store.js";

/** `work(args)` is our side of the peer's `task`. The image's values are near 0.5. */
function row(name, task, inputs, settings, work, tolerance = 5e-6) {
  return {
    name,
    inputs,
    async run(bench, arrays) {
      const args = { ...arrays, ...settings };
      const ours = await bench.stopwatch.measure(() => work(args));
      const multiplyAdds = args.image.size * (args.weights?.size ?? 0);
      return await withPeer(bench, ours, { task, args, check: isWithin(tolerance), target: 1, multiplyAdds });
    },
  };
}

export function linearRows({ cube }) {
  const whole = { image: input(blurredNoise, cube) };
  const halved = {
    image: input(
      blurredNoise,
      cube.map((side) => side >> 1),
    ),
  };
  const weighted = { ...whole, weights: input(uniformNoise, [5, 5, 5]) };
  return [
    // An even or a long box takes other kernels.
    ...[15, 16, 101].map((size) =>
      row(`uniform ${size}^3`, "uniform", whole, { size }, ({ image }) => uniformFilter(image, { size })),
    ),
    row("correlate 5^3", "correlate", weighted, {}, ({ image, weights }) => correlate(image, weights), 1e-4),
    row("laplace, sigma 2", "laplace", whole, { sigma: 2 }, ({ image, sigma }) => gaussianLaplace(image, { sigma })),
    ...[1, 3].map((order) =>
      row(`zoom by 2 to the cube, order ${order}`, "zoom_twice", halved, { order }, ({ image }) =>
        zoom(image, { zoom: 2, order, mode: "mirror" }),
      ),
    ),
  ];
}
