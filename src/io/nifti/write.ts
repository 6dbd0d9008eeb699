// NIfTI has its axes in a fixed order. From the fastest, they are x, y, z, time, channel and two without a meaning.

import { loadCompression } from "#io/platform";
import { itemSize } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { describeShape, sizeOf } from "../../shape.js";
import { arrangeAxes } from "../arrange-axes.js";
import { byteWindows } from "../byte-source.js";
import { convertLength, NO_UNIT, unitSymbol } from "../calibration.js";
import { axisLength, axisSpacing } from "../host-image.js";
import { describeAxisChange, NPY_HOLDS_ALL, type Planner, type WriteJob } from "../image-format.js";
import { type AnyImage, slabsOf } from "../slabs.js";
import type { ImageHeader } from "../stored-image.js";
import { fillFile, writeAfterHead } from "../write-values.js";
import { AXES, UNIT_CODES } from "./header-layout.js";
import { encodeNiftiHeader, type NiftiFields } from "./write-header.js";

/** For each of NIfTI's axes up to the last one in use, the image's axis that goes there, if any. */
function assignSlots(operation: string, { axes, shape }: ImageHeader, isColour: boolean): (number | undefined)[] {
  const slots: (number | undefined)[] = [undefined];
  const isLong = (letter: string): boolean => axisLength({ axes, shape }, letter) > 1;
  for (let axis = axes.length - 1; axis >= 0; axis--) {
    const letter = axes[axis];
    if (letter === "S" ? isColour || shape[axis] === 1 : shape[axis] === 1 && !"XYZ".includes(letter)) continue;
    const unnamed = isLong("T") ? [5, 6] : [3, 5, 6];
    const choices = letter === "S" ? [4] : "XYZTC".includes(letter) ? [AXES.indexOf(letter)] : unnamed;
    const slot = choices.find((choice) => slots[choice] === undefined);
    if (slot === undefined) {
      const expected = "at most X, Y, Z, T, one of C and S, and two others for NIfTI";
      throw new ArgumentError(operation, {
        argument: "image.axes",
        expected,
        received: describeValue(axes),
        remedy: NPY_HOLDS_ALL,
      });
    }
    slots[slot] = axis;
  }
  return Array.from(slots);
}

/** The image's unit if NIfTI has it, or else the nearest one. */
function chooseUnit(operation: string, { unit }: ImageHeader): NiftiFields["unit"] {
  const symbol = unitSymbol(unit ?? NO_UNIT);
  if (symbol === NO_UNIT) return undefined;
  if (Object.hasOwn(UNIT_CODES, symbol)) return symbol as NiftiFields["unit"];
  const millimetres = convertLength({ value: 1, unit }, "mm");
  if (millimetres > 0) return millimetres < 1 ? "µm" : "mm";
  const expected = "a length that converts to m, mm or µm for NIfTI";
  const remedy = "TIFF and OME-Zarr hold any unit.";
  throw new ArgumentError(operation, { argument: "image.unit", expected, received: describeValue(unit), remedy });
}

export const planNifti: Planner = (operation, header, { compression }) => {
  const { shape, axes, dtype, scaling } = header;
  if (sizeOf(shape) === 0) {
    const problem = { expected: "non-empty for NIfTI", received: describeShape(shape), remedy: NPY_HOLDS_ALL };
    throw new ArgumentError(operation, { argument: "image.shape", ...problem });
  }
  const samples = axisLength(header, "S");
  const isColour = dtype === "uint8" && (samples === 3 || samples === 4);
  const slots = assignSlots(operation, header, isColour);
  const unit = chooseUnit(operation, header);
  const plainType = (dtype === "bool" ? "uint8" : dtype) as NiftiFields["type"];
  const sizeAlong = (axis: string): number | undefined => axisSpacing(header, axis);
  const head = encodeNiftiHeader({
    lengths: slots.map((axis) => (axis === undefined ? 1 : shape[axis])),
    voxelSize: [..."XYZ"]
      .map(sizeAlong)
      .map((value) => (value ? convertLength({ value, unit: header.unit }, unit) : 1)),
    type: isColour ? (samples === 3 ? "rgb" : "rgba") : plainType,
    bits: 8 * itemSize(dtype) * (isColour ? samples : 1),
    unit,
    scaling: [scaling?.slope ?? 1, scaling?.intercept ?? 0],
  });

  const order = slots.filter((axis) => axis !== undefined).reverse();
  const written = order.map((axis) => AXES[slots.indexOf(axis)]).join("") + (isColour ? "S" : "");
  if (isColour) order.push(axes.indexOf("S"));
  const changes = describeAxisChange([...axes].filter((_, axis) => order.includes(axis)).join(""), written);
  if (dtype === "bool") changes.push("has uint8 in place of bool");
  if (unit && unit !== unitSymbol(header.unit ?? unit))
    changes.push(`has the spacing in ${unit}, not in ${header.unit}`);
  const write = compression === "none" ? writeAfterHead : writeGzipped;
  return { changes, write: (image, job) => write(head, arrangeAxes(image, order), job) };
};

async function writeGzipped(head: Uint8Array, image: AnyImage, job: WriteJob): Promise<void> {
  const { gzip } = await loadCompression(job.operation, job.path);
  async function* pieces(): AsyncGenerator<Uint8Array> {
    yield head;
    for await (const { values } of slabsOf(image, { ...job, grain: "sequence" })) yield* byteWindows(values);
  }
  let end = 0;
  await fillFile(job, (file) =>
    gzip(pieces(), async (bytes) => {
      await file.writeAt(bytes, end);
      end += bytes.length;
    }),
  );
}
