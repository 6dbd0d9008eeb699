// Plays the vendor's library where there is none, so that the work around its calls is tested on every machine.
import { NDArray } from "voxkiln";
import { fftn, ifftn, irfftn, rfftn } from "voxkiln/fft";

const isComplex = ({ dtype }) => dtype.startsWith("complex");

/**
 * Runs `body(calls)` while the device has a library, which does the unscaled transforms by our own kernels or, with
 * `refuses`, none. Each call has its `input` and `output` views, and a copy of what was `given` and of its `result`.
 */
export async function withStandIn(device, { refuses = false }, body) {
  const { backend } = device.engine;
  const calls = [];
  const libraries = { fft: { prepare: (_, request) => (refuses ? undefined : () => run(request)) } };

  function run({ input, output, batch, lengths, inner, inverse }) {
    backend.vendorLibraries = undefined;
    const halved = lengths.with(-1, (lengths.at(-1) >> 1) + 1);
    const [source, target] = [input, output].map((view) => {
      const isHalf = isComplex(view) && input.dtype !== output.dtype;
      return new NDArray(view.with([batch, ...(isHalf ? halved : lengths), inner]), device);
    });
    const transform = !isComplex(input) ? rfftn : !isComplex(output) ? irfftn : inverse ? ifftn : fftn;
    const options = { s: lengths, axes: lengths.map((_, axis) => axis + 1), norm: inverse ? "forward" : "backward" };
    const result = transform(source, options);
    calls.push({ options, input, output, given: source.copy(), result });
    target.assign(result);
    if (transform === irfftn) source.assign(Number.NaN);
    for (const array of [source, target]) array.dispose();
    backend.vendorLibraries = libraries;
  }

  backend.vendorLibraries = libraries;
  try {
    await body(calls);
  } finally {
    backend.vendorLibraries = undefined;
  }
}
