// The header of a single-file NIfTI, as it is written: little-endian, without extensions, and with no orientation.

import { viewOf } from "../byte-source.js";
import {
  EXTENSION_FLAG_BYTES,
  type FieldName,
  locate,
  NIFTI_1,
  NIFTI_2,
  TYPE_CODES,
  UNIT_CODES,
} from "./header-layout.js";

export interface NiftiFields {
  /** From x on, up to seven. */
  lengths: number[];
  /** Along x, y and z. */
  voxelSize: number[];
  type: keyof typeof TYPE_CODES;
  bits: number;
  unit: keyof typeof UNIT_CODES | undefined;
  scaling: [slope: number, intercept: number];
}

const LONGEST_NIFTI_1_AXIS = 2 ** 15 - 1;

/** NIfTI-1, which more programs read, unless its 16-bit lengths or 32-bit floats are too small. */
export function encodeNiftiHeader({ lengths, voxelSize, type, bits, unit, scaling }: NiftiFields): Uint8Array {
  const fitsFloat32 = (value: number): boolean => Math.abs(Math.fround(value) - value) <= 1e-7 * Math.abs(value);
  const isSmall = Math.max(...lengths) <= LONGEST_NIFTI_1_AXIS && [...voxelSize, ...scaling].every(fitsFloat32);
  const version = isSmall ? NIFTI_1 : NIFTI_2;
  const { size, magic } = version;
  const bytes = new Uint8Array(size + EXTENSION_FLAG_BYTES);
  const view = viewOf(bytes);
  const set = (name: FieldName, ...values: number[]): void => {
    for (const [place, value] of values.entries()) {
      const [at, numberType] = locate(version, name, place);
      if (numberType === "Int64") view.setBigInt64(at, BigInt(value), true);
      else view[`set${numberType}`](at, value, true);
    }
  };
  const seven = (values: number[]): number[] => Array.from({ length: 7 }, (_, axis) => values[axis] ?? 1);
  view.setInt32(0, size, true);
  bytes.set(new TextEncoder().encode(magic[1]), magic[0]);
  set("dim", lengths.length, ...seven(lengths));
  set("datatype", TYPE_CODES[type]);
  set("bitpix", bits);
  set("pixdim", 1, ...seven(voxelSize));
  set("voxOffset", bytes.length);
  set("scaling", ...scaling);
  set("units", unit ? UNIT_CODES[unit] : 0);
  return bytes;
}
