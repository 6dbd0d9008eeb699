// Writes some slices of the test's volume into a store that another process has set up.
import { ZarrWriter } from "../../../dist/io/zarr/write-steps.js";
import { noiseImage } from "../support.js";

const [path, layout, [first, end]] = JSON.parse(process.argv[2]);
const [, height, width] = layout.shape;
const values = noiseImage(layout.dtype, layout.shape).data.subarray(first * height * width, end * height * width);
const writer = await ZarrWriter.open("worker", path, layout);
await writer.writeBox(0, { start: [first, 0, 0], shape: [end - first, height, width] }, values);
