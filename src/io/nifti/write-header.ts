// The header of a single-file NIfTI, as it is written: little-endian, without extensions, and with no orientation.
import type { RealType } from "../../dtype.js";
import { viewOf } from "../byte-source.js";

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

type NumberType = "Uint8" | "Int16" | "Int32" | "Int64" | "Float32" | "Float64";
type FieldName = "dim" | "datatype" | "bitpix" | "pixdim" | "voxOffset" | "scaling" | "units";

interface Version {
  size: number;
  magic: [offset: number, text: string];
  fields: Record<FieldName, [offset: number, type: NumberType]>;
}

const TYPE_CODES = {
  uint8: 2,
  int16: 4,
  int32: 8,
  float32: 16,
  float64: 64,
  rgb: 128,
  int8: 256,
  uint16: 512,
  uint32: 768,
  int64: 1024,
  uint64: 1280,
  rgba: 2304,
} satisfies Record<Exclude<RealType, "bool"> | "rgb" | "rgba", number>;

export const UNIT_CODES = { m: 1, mm: 2, µm: 3 };

const NIFTI_1: Version = {
  size: 348,
  magic: [344, "n+1\0"],
  fields: {
    dim: [40, "Int16"],
    datatype: [70, "Int16"],
    bitpix: [72, "Int16"],
    pixdim: [76, "Float32"],
    voxOffset: [108, "Float32"],
    scaling: [112, "Float32"],
    units: [123, "Uint8"],
  },
};

const NIFTI_2: Version = {
  size: 540,
  magic: [4, "n+2\0\r\n\x1a\n"],
  fields: {
    datatype: [12, "Int16"],
    bitpix: [14, "Int16"],
    dim: [16, "Int64"],
    pixdim: [104, "Float64"],
    voxOffset: [168, "Int64"],
    scaling: [176, "Float64"],
    units: [500, "Int32"],
  },
};

const LONGEST_NIFTI_1_AXIS = 2 ** 15 - 1;
const EXTENSION_FLAG_BYTES = 4;

/** NIfTI-1, which more programs read, unless its 16-bit lengths or 32-bit floats are too small. */
export function encodeNiftiHeader({ lengths, voxelSize, type, bits, unit, scaling }: NiftiFields): Uint8Array {
  const fitsFloat32 = (value: number): boolean => Math.abs(Math.fround(value) - value) <= 1e-7 * Math.abs(value);
  const isSmall = Math.max(...lengths) <= LONGEST_NIFTI_1_AXIS && [...voxelSize, ...scaling].every(fitsFloat32);
  const { size, magic, fields } = isSmall ? NIFTI_1 : NIFTI_2;
  const bytes = new Uint8Array(size + EXTENSION_FLAG_BYTES);
  const view = viewOf(bytes);
  const set = (name: FieldName, ...values: number[]): void => {
    const [offset, numberType] = fields[name];
    for (const [place, value] of values.entries()) {
      const at = offset + (place * Number(numberType.replace(/\D+/, ""))) / 8;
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
