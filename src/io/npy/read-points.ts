import { bytesOf, itemSize } from "../../dtype.js";
import { describeShape, sizeOf } from "../../shape.js";
import { assembleCloud } from "../assemble-cloud.js";
import type { ByteSource } from "../byte-source.js";
import { type Column, columnOf, type Field, splitColumn } from "../columns.js";
import { FormatError, unsupported } from "../format-error.js";
import type { PointCloud, PointHeader } from "../point-cloud.js";
import { readColumns } from "../records.js";
import { swapBytes, widenHalfFloats } from "../samples.js";
import { readWhole } from "../stored-image.js";
import { nameByContent } from "../unnamed-columns.js";
import { type NpyHeader, parseDescr, parseShape, readNpyHeader } from "./header.js";
import { openNpy } from "./read.js";

/** Beyond this, three rows are more likely the x, y and z of many points than three points. */
const MOST_COLUMNS_OF_THREE_POINTS = 12;
const MOST_COLUMNS = 4096;
/** Such as ('normal', '<f4', (3,)). */
const FIELD = /\(\s*u?(?:'([^']*)'|"([^"]*)"),\s*['"]([^'"]+)['"](?:,\s*\(([^()]*)\))?\s*\)/g;

export async function readNpyPoints(source: ByteSource): Promise<PointCloud> {
  const header = await readNpyHeader(source);
  if (header.descr.startsWith("[")) return assembleCloud(await readFields(source, header), gridOf(header.shape));

  const { shape } = header;
  const width = shape[shape.length - 1];
  const isTransposed = shape[0] === 3 && width > MOST_COLUMNS_OF_THREE_POINTS;
  const isTable = shape.length === 2 && width >= 3 && width <= MOST_COLUMNS && !isTransposed;
  if (!isTable && !(shape.length === 3 && width === 3)) {
    const remedy = shape.length === 2 && shape[0] === 3 ? " Save its transpose." : "";
    throw new FormatError(`points need a row of x, y and z each, but its shape is ${describeShape(shape)}.${remedy}`);
  }
  const { data } = await readWhole(await openNpy(source));
  return assembleCloud(nameByContent(splitColumn(columnOf("", data, width))), gridOf(shape.slice(0, -1)));
}

function gridOf(shape: number[]): PointHeader {
  return shape.length === 2 ? { width: shape[1], height: shape[0] } : {};
}

async function readFields(
  source: ByteSource,
  { descr, shape, fortranOrder, dataOffset }: NpyHeader,
): Promise<Column[]> {
  if (/[^[\],\s]/.test(descr.replace(FIELD, ""))) throw unsupported("a .npy array with nested or titled fields");
  if (fortranOrder && shape.length > 1) throw unsupported("a structured .npy array in Fortran order");
  const fields = [...descr.matchAll(FIELD)].map(([, single, double, code, tuple]) => {
    const name = single ?? double;
    const padding = name === "" && /^\|V(\d{1,9})$/.exec(code);
    const { dtype, littleEndian } = parseDescr(padding ? "u1" : code);
    const width = padding ? Number(padding[1]) : sizeOf(parseShape(tuple ?? ""));
    const field: Field = { name, dtype: dtype === "float16" ? "uint16" : dtype, width };
    return { field, littleEndian, isHalf: dtype === "float16" };
  });
  const layout = {
    start: dataOffset,
    count: sizeOf(shape),
    fields: fields.map(({ field }) => field),
    littleEndian: true,
  };
  return (await readColumns(source, layout)).flatMap((column, place) => {
    const { name, dtype, width, values } = column;
    if (name === "" || width === 0) return [];
    if (!fields[place].littleEndian) swapBytes(bytesOf(values), itemSize(dtype));
    if (!fields[place].isHalf) return [column];
    const widened = new Float32Array(values.length);
    widenHalfFloats(values as Uint16Array, widened);
    return [columnOf(name, widened, width)];
  });
}
