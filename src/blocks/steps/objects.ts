/** The objects of one block, or their pieces: what identifies each, its measures and its voxels. */
import type { Device } from "../../array/device.js";
import { greater } from "../../array/elementwise/comparison.js";
import { isnan } from "../../array/elementwise/logic.js";
import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import { any } from "../../array/reduce/sums.js";
import { isFloat, type TypedArray } from "../../dtype.js";
import { label } from "../../image/label/label.js";
import { keepLabelsBySize } from "../../image/label/sizes.js";
import { consecutiveRows } from "../../image/label-rows.js";
import { gatherMeasures, needsSurface } from "../../image/regions/measures.js";
import { needsIntensity } from "../../image/regions/properties.js";
import type { Box } from "../../io/boxes.js";
import { padTo3D, sizeOf } from "../../shape.js";
import { smoothingOf } from "../../workflows/spots/smooth.js";
import { addHalos, grown, partOf, placesInVolume } from "../boxes.js";
import { basinsOfNecks, basinsOfPeaks } from "../objects/finders.js";
import { Frame } from "../objects/frame.js";
import { projectBlock } from "../objects/picture.js";
import { encodeRuns, type Runs } from "../objects/runs.js";
import { type Pieces, type Retries, type Settled, settle } from "../objects/settle.js";
import { mostVoxels } from "../plan/memory.js";
import { costOf, type Needs } from "../plan/options.js";
import type { BlockWork, StepContext } from "./context.js";
import type { Field, Method, StepOf } from "./descriptions.js";
import { fetchField, fieldHalo } from "./fields.js";

/** On the device, per voxel of a block with its halo. They allow for a mostly saturated image, and for the block's labels. */
const BYTES: Record<Method["type"], number> = { given: 20, connected: 20, peaks: 26, necks: 32 };

function fieldOf(method: Method): Field {
  if (method.type === "given") return { type: "input" };
  return method.type === "peaks" ? { type: "smooth", ...smoothingOf(method.cutting) } : method.field;
}

export function objectNeeds(method: Method, ndim: number): Needs {
  const ring = Array(ndim).fill(1);
  return {
    halo: addHalos(fieldHalo(fieldOf(method), ndim), ring, "reach" in method ? method.reach : ring),
    bytes: BYTES[method.type],
  };
}

/** The labels of `part`, from the field's values in the frame. It uses those up. */
async function findPieces(method: Method, field: NDArray, frame: Frame, part: Box): Promise<Pieces> {
  using values = field;
  if (method.type === "given") {
    const { labels, inverse } = await keepLabelsBySize("regionProps", values, {});
    return { labels, keys: await inverse.read() };
  }
  if (method.type === "connected") {
    const { labels, count } = await label(values, { connectivity: method.connectivity, background: method.background });
    return { labels, keys: new Float64Array(count) };
  }
  const basins = await (method.type === "peaks"
    ? basinsOfPeaks(values as NDArray<"float32">, frame, { noiseFloor: undefined, ...method.cutting }, method.distances)
    : basinsOfNecks(values as NDArray<"bool">, frame, method.rule));
  using labels = basins.labels;
  const keys = placesInVolume(await basins.places.read(), frame.box, frame.whole);
  return { labels: partOf(labels, frame.box, part), keys, heights: await basins.heights?.read() };
}

function retriesFor(context: StepContext, method: Method, device: Device): Retries {
  const { input, grid, memory } = context;
  const field = fieldOf(method);
  const halo = addHalos(input.halo, fieldHalo(field, grid.shape.length));
  const room = mostVoxels(device, memory, costOf(input, BYTES[method.type]));
  return {
    fits: (box, reach) => sizeOf(grown(box, addHalos(halo, reach), grid.shape).shape) <= room,
    async attempt(scope, box, reach, seesCuts) {
      const frame = new Frame(grown(box, reach, grid.shape), grid.shape, seesCuts);
      const load = await fetchField(context, field, frame.box);
      return await findPieces(method, (await load(scope)).values, frame, box);
    },
  };
}

/** Connected pieces are known by their first voxels, and are joined later if they touch and have the same value. */
async function firstVoxels(
  { starts, values }: Runs,
  count: number,
  field: NDArray | undefined,
  core: Box,
  context: StepContext,
): Promise<Record<string, TypedArray>> {
  const firsts = new Int32Array(count + 1);
  for (let run = starts.length - 1; run >= 0; run--) firsts[values[run]] = starts[run];
  const keys = placesInVolume(firsts.subarray(1), core, context.grid.shape);
  return field ? { keys, kinds: await gather(field, field.device.array(firsts.subarray(1))).read() } : { keys };
}

export async function objectsOfBlock(context: StepContext, step: StepOf<"objects">, block: number): Promise<BlockWork> {
  const { method, properties, keepsRuns, picture } = step;
  const { grid, intensity } = context;
  const core = grid.boxOf(block);
  // A surface ends where the next voxel has another label, so those around the block must be known too.
  const ring = grown(
    core,
    core.shape.map(() => Number(needsSurface(properties))),
    grid.shape,
  );
  const frame = new Frame("reach" in method ? grown(ring, method.reach, grid.shape) : ring, grid.shape);
  const [field, hasIntensity] = [fieldOf(method), properties.some(needsIntensity)];
  const hasKinds = method.type === "connected" && field.type === "input";
  const keepsRaw = (hasIntensity && !intensity) || hasKinds || picture !== undefined;
  const [load, loadIntensity] = await Promise.all([
    fetchField(context, field, frame.box, keepsRaw ? core : undefined),
    hasIntensity ? intensity?.fetch(core) : undefined,
  ]);

  return async (scope) => {
    const { values, raw } = await load(scope);
    const first = await findPieces(method, values, frame, ring);
    const {
      keys,
      heights,
      guesses,
      labels: around,
    }: Settled = "reach" in method
      ? await settle(ring, first, method.reach, retriesFor(context, method, scope))
      : { ...first, guesses: [] };
    const labels = partOf(around, ring, core);
    const surroundings = {
      labels: around,
      corner: padTo3D(
        core.start.map((first, axis) => first - ring.start[axis]),
        0,
      ),
    };
    const measured = hasIntensity ? ((await loadIntensity?.(scope)) ?? raw) : undefined;
    const measures = await gatherMeasures(
      labels,
      consecutiveRows(labels, keys.length),
      measured,
      properties,
      surroundings,
    );
    const runs = keepsRuns ? await encodeRuns(labels) : undefined;
    // Ids are no brightness.
    const backdrop = picture && raw && (method.type === "given" ? greater(raw, 0) : raw);
    return {
      keys: Float64Array.from(keys),
      heights: Float32Array.from(heights ?? []),
      guesses: Float64Array.from(guesses.flatMap(({ start, shape }) => [...start, ...shape])),
      ...(raw && isFloat(raw.dtype) && { hasNaN: await any(isnan(raw)).read() }),
      ...measures,
      ...runs,
      ...(runs &&
        method.type === "connected" &&
        (await firstVoxels(runs, keys.length, hasKinds ? raw : undefined, core, context))),
      ...(picture && backdrop && (await projectBlock(picture, [backdrop, labels], measures, core, grid.shape))),
    };
  };
}
