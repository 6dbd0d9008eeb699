// The fields of a NIfTI-1 or NIfTI-2 header that say what its voxels are.
import { type DType, itemSize } from "../../dtype.js";
import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { damaged, unsupported } from "../format-error.js";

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
const EXTENSION_FLAG_BYTES = 4;
const UNITS = [undefined, "m", "mm", "µm"];
const COMPLEX_CODES = [32, 1792, 2048];
const TYPES: Record<number, [dtype: DType, samples: number]> = {
  2: ["uint8", 1],
  4: ["int16", 1],
  8: ["int32", 1],
  16: ["float32", 1],
  64: ["float64", 1],
  128: ["uint8", 3],
  256: ["int8", 1],
  512: ["uint16", 1],
  768: ["uint32", 1],
  1024: ["int64", 1],
  1280: ["uint64", 1],
  2304: ["uint8", 4],
};

/** The shortest decimal that is stored as this float32: 0.1, and not 0.10000000149. */
function asTyped(single: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const decimal = Number(single.toPrecision(digits));
    if (Math.fround(decimal) === single) return decimal;
  }
  return single;
}

function fieldsOfVersion1(view: DataView, littleEndian: boolean) {
  const real = (at: number): number => view.getFloat32(at, littleEndian);
  return {
    typeCode: view.getInt16(70, littleEndian),
    bits: view.getInt16(72, littleEndian),
    dim: (index: number) => view.getInt16(40 + 2 * index, littleEndian),
    pixdim: (index: number) => asTyped(real(76 + 4 * index)),
    offset: real(108),
    slope: real(112),
    intercept: real(116),
    units: view.getUint8(123),
  };
}

function fieldsOfVersion2(view: DataView, littleEndian: boolean): ReturnType<typeof fieldsOfVersion1> {
  const real = (at: number): number => view.getFloat64(at, littleEndian);
  const whole = (at: number): number => Number(view.getBigInt64(at, littleEndian));
  if (view.getUint32(8) !== 0x0d0a1a0a) throw damaged("its line endings were changed, as in a transfer as text");
  return {
    typeCode: view.getInt16(12, littleEndian),
    bits: view.getInt16(14, littleEndian),
    dim: (index) => whole(16 + 8 * index),
    pixdim: (index) => real(104 + 8 * index),
    offset: whole(168),
    slope: real(176),
    intercept: real(184),
    units: view.getInt32(500, littleEndian),
  };
}

export async function readNiftiHeader(source: ByteSource): Promise<NiftiHeader> {
  const start = viewOf(await readBytes(source, 0, 8, "the NIfTI header"));
  const [version, size] = start.getUint32(4) === 0x6e2b3200 ? ([2, 540] as const) : ([1, 348] as const);
  const littleEndian = start.getInt32(0, true) === size;
  if (start.getInt32(0, littleEndian) !== size) throw damaged("its NIfTI header has the wrong length");
  const view = viewOf(await readBytes(source, 0, size, "the NIfTI header"));
  const fields = (version === 1 ? fieldsOfVersion1 : fieldsOfVersion2)(view, littleEndian);

  const { typeCode, bits, dim, pixdim } = fields;
  if (!TYPES[typeCode]) {
    throw unsupported(COMPLEX_CODES.includes(typeCode) ? "a NIfTI of complex values" : `NIfTI data type ${typeCode}`);
  }
  const [dtype, samples] = TYPES[typeCode];
  // Some writers leave the bits and the offset at 0.
  if (bits !== 0 && bits !== 8 * itemSize(dtype) * samples) {
    throw damaged(`its NIfTI header gives ${bits} bits to ${dtype} values`);
  }
  const dataOffset = fields.offset === 0 ? size + EXTENSION_FLAG_BYTES : fields.offset;
  if (!Number.isSafeInteger(dataOffset) || dataOffset < size) {
    throw damaged(`its NIfTI header puts the voxels at byte ${dataOffset}`);
  }
  if (dim(0) < 1 || dim(0) > MAX_RANK) throw damaged(`its NIfTI header claims ${dim(0)} axes`);
  const lengths = Array.from({ length: dim(0) }, (_, axis) => dim(axis + 1));
  if (lengths.some((length) => length < 1)) throw damaged(`its NIfTI header claims ${lengths.join(" by ")} voxels`);

  // A slope of 0 means that there is no scaling, which nibabel writes as NaN. Colours are never scaled.
  const isScaled = Number.isFinite(fields.slope) && fields.slope !== 0 && samples === 1;
  return {
    version,
    littleEndian,
    lengths,
    voxelSizes: [1, 2, 3].map((index) => Math.abs(pixdim(index))),
    unit: UNITS[fields.units & 7],
    dtype,
    samples,
    dataOffset,
    slope: isScaled ? fields.slope : 1,
    intercept: isScaled && Number.isFinite(fields.intercept) ? fields.intercept : 0,
  };
}
