/** Where NIfTI-1 and NIfTI-2 keep the fields that say what the voxels are. */
import type { RealType } from "../../dtype.js";

type NumberType = "Uint8" | "Int16" | "Int32" | "Int64" | "Float32" | "Float64";
export type FieldName = "dim" | "datatype" | "bitpix" | "pixdim" | "voxOffset" | "scaling" | "units";

interface Version {
  size: number;
  magic: [offset: number, text: string];
  fields: Record<FieldName, [offset: number, type: NumberType]>;
}

export const TYPE_CODES = {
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

export const NIFTI_1: Version = {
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

export const NIFTI_2: Version = {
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

/** They follow the header. */
export const EXTENSION_FLAG_BYTES = 4;
/** In the header's order. The fifth axis holds several values for each voxel. */
export const AXES = "XYZTCQQ";

/** Where one of a field's values lies, and its type. */
export function locate({ fields }: Version, name: FieldName, place: number): [offset: number, type: NumberType] {
  const [offset, type] = fields[name];
  return [offset + (place * Number(type.replace(/\D+/, ""))) / 8, type];
}
