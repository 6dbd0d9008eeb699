// The header of a .npy file: a magic string, a version, a length, and a Python dictionary as text.
import { DTYPES, type DType, isComplex, isFloat, isSigned, itemSize } from "../../dtype.js";
import type { Shape } from "../../shape.js";
import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { damaged, unsupported } from "../format-error.js";

export interface NpyHeader {
  /** A type code such as "<f4", or the list of a structured array's fields as Python prints it. */
  descr: string;
  shape: number[];
  fortranOrder: boolean;
  dataOffset: number;
}

export const MAX_HEADER_BYTES = 2 ** 16;
const MAX_RANK = 64;
const DATA_ALIGNMENT = 64;

const REFUSED_KINDS: Record<string, string> = {
  c: "complex",
  O: "object (pickled)",
  S: "string",
  U: "string",
  V: "structured",
  M: "datetime",
  m: "timedelta",
};

/** The code that NumPy gives a little-endian dtype. */
export function descrOf(dtype: DType): string {
  return `${itemSize(dtype) === 1 ? "|" : "<"}${typeCode(dtype)}`;
}

function typeCode(dtype: DType): string {
  if (dtype === "bool") return "b1";
  if (isFloat(dtype)) return `f${itemSize(dtype)}`;
  return `${isSigned(dtype) ? "i" : "u"}${itemSize(dtype)}`;
}

export function parseDescr(descr: string): { dtype: DType | "float16"; littleEndian: boolean } {
  const code = descr.startsWith("[") ? "V" : descr.replace(/^[<>|=]/, "");
  const dtype =
    code === "f2" ? "float16" : DTYPES.find((candidate) => !isComplex(candidate) && typeCode(candidate) === code);
  if (!dtype) throw unsupported(`a .npy array of ${REFUSED_KINDS[code[0]] ?? JSON.stringify(code)} values`);
  return { dtype, littleEndian: !descr.startsWith(">") };
}

export function parseShape(tuple: string): number[] {
  const items = tuple.split(",").map((item) => item.trim());
  if (items.at(-1) === "") items.pop();
  // Python 2 wrote long integers with an L.
  if (items.length > MAX_RANK || !items.every((item) => /^\d{1,15}L?$/.test(item))) {
    throw damaged("its .npy header has an invalid shape");
  }
  return items.map((item) => Number.parseInt(item, 10));
}

export async function readNpyHeader(source: ByteSource): Promise<NpyHeader> {
  const prefix = viewOf(await readBytes(source, 0, 12, "the .npy header"));
  const version = prefix.getUint8(6);
  if (version < 1 || version > 3) throw unsupported(`.npy version ${version}`);
  const [start, length] = version === 1 ? [10, prefix.getUint16(8, true)] : [12, prefix.getUint32(8, true)];
  if (length > MAX_HEADER_BYTES) throw damaged(`its .npy header claims to be ${length} bytes long`);
  const text = new TextDecoder().decode(await readBytes(source, start, length, "the .npy header"));

  const type = /['"]descr['"]\s*:\s*(?:['"]([^'"]{1,32})['"]|(\[.*\]))/s.exec(text);
  const order = /['"]fortran_order['"]\s*:\s*(True|False)/.exec(text);
  const shape = /['"]shape['"]\s*:\s*\(([^()]*)\)/.exec(text);
  if (!type || !order || !shape) throw damaged("its .npy header lacks the type, the order or the shape");
  return {
    descr: type[1] ?? type[2],
    shape: parseShape(shape[1]),
    fortranOrder: order[1] === "True",
    dataOffset: start + length,
  };
}

export function encodeNpyHeader(descr: string, shape: Shape): Uint8Array {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const type = descr.startsWith("[") ? descr : `'${descr}'`;
  const dictionary = `{'descr': ${type}, 'fortran_order': False, 'shape': (${tuple}), }`;
  const length = Math.ceil((10 + dictionary.length + 1) / DATA_ALIGNMENT) * DATA_ALIGNMENT - 10;
  const text = `\x93NUMPY\x01\0${String.fromCharCode(length & 255, length >> 8)}${dictionary.padEnd(length - 1)}\n`;
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}
