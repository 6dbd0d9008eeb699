/** Checks the metadata of an array, and rewrites it so that zarrita reads it within bounds and without mistakes. */
import { type DType, isComplex, isDType, isFloat, itemSize } from "../../dtype.js";
import { describeBytes } from "../../errors.js";
import { describeShape, sizeOf } from "../../shape.js";
import { viewOf } from "../byte-source.js";
import { damaged, quote, unsupported } from "../format-error.js";
import { descrOf, parseDescr } from "../npy/header.js";
import { widenHalfFloats } from "../samples.js";
import { GUARD, isCompression } from "./read-codecs.js";
import { type Json, listOf, type ZarrNode } from "./read-documents.js";

interface ArrayMetadata {
  shape: number[];
  /** Within a shard, if there are shards. */
  chunkShape: number[];
  shardShape: number[] | undefined;
  type: StoredType;
  compression: string;
  /** What zarrita is given. */
  document: Json;
}

type StoredType = DType | "float16";

const MAX_RANK = 32;
const MAX_CHUNK_BYTES = 2 ** 31;
/** Beyond this size, a chunk must lie mostly within its array. */
const MAX_PADDED_CHUNK_BYTES = 2 ** 27;
const MAX_SHARD_INDEX_BYTES = 2 ** 26;
const INDEX_ENTRY_BYTES = 16;
const UNGUARDED_CODECS = ["bytes", "transpose", "shuffle", "delta", "bitround"];

/** zarrita's bool is no typed array, and its float16 needs Node 24. */
export function carrierOf(type: StoredType): DType {
  return type === "bool" ? "uint8" : type === "float16" ? "uint16" : type;
}

function lengthsIn(value: Json, what: string, least: number, rank = listOf(value).length): number[] {
  const isLength = (length: Json): boolean => Number.isSafeInteger(length) && length >= least;
  if (Array.isArray(value) && value.length === rank && rank <= MAX_RANK && value.every(isLength)) return value;
  throw damaged(`its Zarr metadata has no valid ${what}`);
}

const textOf = (value: Json): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? "none"));

function storedTypeOf({ version, array }: ZarrNode): StoredType {
  const name = textOf(version === 2 ? array.dtype : array.data_type);
  if (version === 2 && /^[<>|](b1|[iu][1248]|f[248])$/.test(name)) return parseDescr(name).dtype;
  if (version === 3 && (name === "float16" || (isDType(name) && !isComplex(name)))) return name;
  throw unsupported(`a Zarr array of ${quote(name)} values`);
}

function halfFloatBits(value: number): number {
  const values = new Float32Array(2 ** 16);
  widenHalfFloats(Uint16Array.from(values.keys()), values);
  const bits = values.findIndex((half) => Object.is(half, Math.fround(value)));
  if (bits < 0) throw damaged(`its fill value ${value} is no float16`);
  return bits;
}

/** As text for what JSON cannot hold, which zarrita converts. */
function fillValueOf(stated: Json, type: StoredType): number | string {
  const text = textOf(typeof stated === "boolean" ? Number(stated) : (stated ?? 0));
  if (type !== "float16" && !isFloat(type)) {
    if (!/^-?\d+$/.test(text)) throw damaged(`its fill value ${quote(text)} is no ${type}`);
    return itemSize(type) === 8 ? text : Number(text);
  }
  let value = Number(text);
  if (/^0x[\da-f]{4,16}$/i.test(text)) {
    if (type === "float16") return value;
    const bits = viewOf(new Uint8Array(8));
    bits.setBigUint64(0, BigInt(text));
    value = type === "float32" ? bits.getFloat32(4) : bits.getFloat64(0);
  } else if (Number.isNaN(value) && text !== "NaN") throw damaged(`its fill value ${quote(text)} is no ${type}`);
  if (type === "float16") return halfFloatBits(value);
  return Number.isFinite(value) ? value : String(value);
}

interface Codec {
  name: string;
  configuration: Json;
}

function codecsIn(list: Json): Codec[] {
  return listOf(list).map((codec) => ({
    name: textOf(codec?.name ?? codec?.id ?? codec).replace(/^numcodecs\./, ""),
    configuration: codec?.configuration ?? (codec?.id ? codec : {}),
  }));
}

/** zarrita would pass over these settings. */
function checkFilter({ name, configuration }: Codec, type: StoredType): void {
  const carrier = carrierOf(type);
  const types = [configuration.dtype, configuration.astype].filter(Boolean);
  const isOwnType = (stated: Json): boolean => stated === type || stated === descrOf(carrier);
  if (
    !UNGUARDED_CODECS.includes(name) ||
    (name === "shuffle" && (configuration.elementsize ?? 4) !== itemSize(carrier)) ||
    (name === "delta" && (carrier !== type || !types.every(isOwnType)))
  ) {
    throw unsupported(`the Zarr codec ${quote(name)}${UNGUARDED_CODECS.includes(name) ? " with these settings" : ""}`);
  }
}

function guarded(codecs: Codec[], type: StoredType, chunkBytes: number): Codec[] {
  if (codecs.filter(({ name }) => name === "transpose").length > 1) throw unsupported("a Zarr transposed twice");
  let limit = chunkBytes;
  return codecs.map((codec) => {
    const { name, configuration } = codec;
    if (name !== "crc32c" && !isCompression(name)) {
      checkFilter(codec, type);
      if (name === "bytes" && !["little", "big"].includes(configuration.endian ?? "little")) {
        throw damaged("its Zarr metadata has no valid byte order");
      }
      return { name: name === "shuffle" || name === "delta" ? `numcodecs.${name}` : name, configuration };
    }
    const guard = { name: GUARD, configuration: { codec: name, limit } };
    // The next codec holds what this one makes of a chunk, which can be a little more.
    limit += Math.ceil(limit / 64) + 1024;
    return guard;
  });
}

function chunkBytesOf(shape: number[], chunkShape: number[], type: StoredType): number {
  const sampleBytes = itemSize(carrierOf(type));
  const bytes = sizeOf(chunkShape) * sampleBytes;
  const usedBytes = sizeOf(chunkShape.map((length, axis) => Math.min(length, shape[axis]))) * sampleBytes;
  if (bytes > Math.min(MAX_CHUNK_BYTES, Math.max(MAX_PADDED_CHUNK_BYTES, 2 * usedBytes))) {
    throw unsupported(`a chunk of ${describeBytes(bytes)} in a Zarr array of shape ${describeShape(shape)}`);
  }
  return bytes;
}

function describeCompression(codecs: Codec[]): string {
  return codecs.flatMap(({ name }) => (isCompression(name) ? [name] : [])).join(", ") || "none";
}

function checkVersion2(array: Json, shape: number[], type: StoredType) {
  const chunkShape = lengthsIn(array.chunks, "chunk shape", 1, shape.length);
  const separator = array.dimension_separator ?? ".";
  if (!["C", "F"].includes(array.order) || ![".", "/"].includes(separator) || array.compressor === undefined) {
    throw damaged("its Zarr metadata has no valid order, separator or compressor");
  }
  const codecs = codecsIn([...listOf(array.filters), ...(array.compressor ? [array.compressor] : [])]);
  const filters = guarded(codecs, type, chunkBytesOf(shape, chunkShape, type)).map(({ name, configuration }) => ({
    ...configuration,
    id: name.replace("numcodecs.", ""),
  }));
  const dtype = array.dtype[0] + descrOf(carrierOf(type)).slice(1);
  const document = { ...array, dtype, filters, compressor: null };
  return { chunkShape, shardShape: undefined, compression: describeCompression(codecs), document };
}

function checkVersion3(array: Json, shape: number[], type: StoredType) {
  if (array.chunk_grid?.name !== "regular") throw unsupported("a Zarr array whose chunks form no regular grid");
  if (listOf(array.storage_transformers).length > 0) throw unsupported("a Zarr array with storage transformers");
  const separator = array.chunk_key_encoding?.configuration?.separator ?? "/";
  if (![".", "/"].includes(separator)) throw damaged("its Zarr metadata has no valid separator");
  const cell = lengthsIn(array.chunk_grid.configuration?.chunk_shape, "chunk shape", 1, shape.length);
  const outer = codecsIn(array.codecs);
  const sharding = outer.length === 1 && outer[0].name === "sharding_indexed" ? outer[0].configuration : undefined;
  const chunkShape = sharding ? lengthsIn(sharding.chunk_shape, "chunk shape", 1, shape.length) : cell;
  const inner = sharding ? codecsIn(sharding.codecs) : outer;
  if (inner.length === 0) throw damaged("its Zarr metadata has no codecs");
  let codecs = guarded(inner, type, chunkBytesOf(shape, chunkShape, type));
  if (sharding) {
    const counts = cell.map((length, axis) => length / chunkShape[axis]);
    const indexBytes = INDEX_ENTRY_BYTES * sizeOf(counts);
    if (!counts.every(Number.isInteger)) throw damaged("its Zarr shards do not hold whole chunks");
    if (indexBytes > MAX_SHARD_INDEX_BYTES) throw unsupported(`a Zarr shard of ${sizeOf(counts)} chunks`);
    const index = guarded(codecsIn(sharding.index_codecs), "uint64", indexBytes);
    codecs = [{ name: "sharding_indexed", configuration: { ...sharding, codecs, index_codecs: index } }];
  }
  const document = { ...array, node_type: "array", data_type: carrierOf(type), codecs };
  return { chunkShape, shardShape: sharding && cell, compression: describeCompression(inner), document };
}

export function checkMetadata(node: ZarrNode): ArrayMetadata {
  const { array, version } = node;
  const shape = lengthsIn(array.shape, "shape", 0);
  const type = storedTypeOf(node);
  const { document, ...storage } = (version === 2 ? checkVersion2 : checkVersion3)(array, shape, type);
  return { shape, type, ...storage, document: { ...document, fill_value: fillValueOf(array.fill_value, type) } };
}
