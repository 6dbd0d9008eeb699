// The fields of a NIfTI-1 or NIfTI-2 header that say what its voxels are.

import { type DType, itemSize } from "../../dtype.js";
import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { damaged, unsupported } from "../format-error.js";
import {
  EXTENSION_FLAG_BYTES,
  type FieldName,
  locate,
  NIFTI_1,
  NIFTI_2,
  TYPE_CODES,
  UNIT_CODES,
} from "./header-layout.js";

export interface NiftiHeader {
  version: 1 | 2;
  littleEndian: boolean;
  /** x first. */
  lengths: number[];
  /** x, y and z. */
  voxelSizes: number[];
  unit: string | undefined;
  dtype: DType;
  /** Colours per voxel. */
  samples: number;
  dataOffset: number;
  slope: number;
  intercept: number;
}

const MAX_RANK = 7;
const COMPLEX_CODES = [32, 1792, 2048];

function nameOfCode<Name extends string>(codes: Record<Name, number>, code: number): Name | undefined {
  return (Object.keys(codes) as Name[]).find((name) => codes[name] === code);
}

/** The shortest decimal that is stored as this float32: 0.1, and not 0.10000000149. */
function asTyped(single: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const decimal = Number(single.toPrecision(digits));
    if (Math.fround(decimal) === single) return decimal;
  }
  return single;
}

function typeOf(code: number): [dtype: DType, samples: number] {
  const type = nameOfCode(TYPE_CODES, code);
  if (!type) throw unsupported(COMPLEX_CODES.includes(code) ? "a NIfTI of complex values" : `NIfTI data type ${code}`);
  return type === "rgb" || type === "rgba" ? ["uint8", type.length] : [type, 1];
}

export async function readNiftiHeader(source: ByteSource): Promise<NiftiHeader> {
  const start = viewOf(await readBytes(source, 0, 8, "the NIfTI header"));
  const [version, layout] = start.getUint32(4) === 0x6e2b3200 ? ([2, NIFTI_2] as const) : ([1, NIFTI_1] as const);
  const { size } = layout;
  const littleEndian = start.getInt32(0, true) === size;
  if (start.getInt32(0, littleEndian) !== size) throw damaged("its NIfTI header has the wrong length");
  const view = viewOf(await readBytes(source, 0, size, "the NIfTI header"));
  if (version === 2 && view.getUint32(8) !== 0x0d0a1a0a)
    throw damaged("its line endings were changed, as in a transfer as text");
  function get(name: FieldName, place = 0): number {
    const [at, type] = locate(layout, name, place);
    return type === "Int64" ? Number(view.getBigInt64(at, littleEndian)) : view[`get${type}`](at, littleEndian);
  }

  const [dtype, samples] = typeOf(get("datatype"));
  const [bits, rank, slope, intercept] = [get("bitpix"), get("dim"), get("scaling"), get("scaling", 1)];
  // Some writers leave the bits and the offset at 0.
  if (bits !== 0 && bits !== 8 * itemSize(dtype) * samples) {
    throw damaged(`its NIfTI header gives ${bits} bits to ${dtype} values`);
  }
  const dataOffset = get("voxOffset") === 0 ? size + EXTENSION_FLAG_BYTES : get("voxOffset");
  if (!Number.isSafeInteger(dataOffset) || dataOffset < size) {
    throw damaged(`its NIfTI header puts the voxels at byte ${dataOffset}`);
  }
  if (rank < 1 || rank > MAX_RANK) throw damaged(`its NIfTI header claims ${rank} axes`);
  const lengths = Array.from({ length: rank }, (_, axis) => get("dim", axis + 1));
  if (lengths.some((length) => length < 1)) throw damaged(`its NIfTI header claims ${lengths.join(" by ")} voxels`);

  // A slope of 0 means that there is no scaling, which nibabel writes as NaN. Colours are never scaled.
  const isScaled = Number.isFinite(slope) && slope !== 0 && samples === 1;
  return {
    version,
    littleEndian,
    lengths,
    voxelSizes: [1, 2, 3]
      .map((axis) => Math.abs(get("pixdim", axis)))
      .map((size) => (version === 1 ? asTyped(size) : size)),
    unit: nameOfCode(UNIT_CODES, get("units") & 7),
    dtype,
    samples,
    dataOffset,
    slope: isScaled ? slope : 1,
    intercept: isScaled && Number.isFinite(intercept) ? intercept : 0,
  };
}
