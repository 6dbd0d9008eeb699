/** The header of a LAS file to be written: what the cloud brings, checked and completed. */

import { dtypeOf } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { areFinite, type CheckedCloud } from "../checked-cloud.js";
import { COLOURS } from "../column-names.js";
import type { LasHeader, LasRecord } from "../point-cloud.js";
import { FIRST_MODERN_FORMAT, POINT_FORMATS } from "./point-formats.js";
import { describesStorage, isKind, MOST_RECORD_BYTES, WAVEFORMS } from "./records.js";
import { minorVersion } from "./write-header.js";

/** The bit of the global encoding that the modern point formats must have. */
const SYSTEM_IS_WKT = 16;
const MILLISECONDS_PER_DAY = 86_400_000;

const isUint16 = (value: unknown): boolean =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 16;
const isRecord = (record: LasRecord): boolean =>
  typeof record?.userId === "string" &&
  isUint16(record.recordId) &&
  typeof record.description === "string" &&
  dtypeOf(record.data) === "uint8";

const RULES: {
  [Name in keyof LasHeader]-?: [expected: string, test: (value: NonNullable<LasHeader[Name]>) => boolean];
} = {
  version: ['"1.0" to "1.4"', (value) => typeof value === "string" && /^1\.[0-4]$/.test(value)],
  pointFormat: ["0 to 10", (value) => isUint16(value) && value < POINT_FORMATS.length],
  scale: ["three numbers other than 0", (value) => areFinite(value, 3) && !value.includes(0)],
  offset: ["three numbers", (value) => areFinite(value, 3)],
  records: [
    "a list of { userId, recordId, description, data }",
    (value) => Array.isArray(value) && value.every(isRecord),
  ],
  globalEncoding: ["0 to 65535", isUint16],
  fileSourceId: ["0 to 65535", isUint16],
  projectId: ["a Uint8Array of 16 bytes", (value) => dtypeOf(value) === "uint8" && value.length === 16],
  systemIdentifier: ["a string", (value) => typeof value === "string"],
  created: ["a day of the year and a year", (value) => areFinite(value, 2) && value.every(isUint16)],
};

type LasSettings = Required<Omit<LasHeader, "scale" | "offset">> & LasHeader;

/** The point format gains colours if the cloud has, and the version rises as far as the format and the records need. */
export function settingsFor({ columns, header }: CheckedCloud): LasSettings {
  const las = header.las ?? {};
  for (const [name, [expected, test]] of Object.entries(RULES)) {
    const value = las[name as keyof LasHeader];
    if (value !== undefined && !test(value as never))
      throw new ArgumentError("writePoints", {
        argument: `header.las.${name}`,
        expected,
        received: describeValue(value),
      });
  }
  const has = (wanted: string): boolean => columns.some(({ name }) => name === wanted);
  const statedMinor = minorVersion(las.version ?? "1.4");
  const plainFormat = las.pointFormat ?? (statedMinor === 4 ? FIRST_MODERN_FORMAT : has("gps_time") ? 1 : 0);
  const pointFormat = COLOURS.every(has) ? POINT_FORMATS[plainFormat].coloured : plainFormat;
  const records = (las.records ?? [])
    .filter((record) => !describesStorage(record))
    .map((record) => ({ ...record, extended: record.extended || record.data.length > MOST_RECORD_BYTES }));
  const neededMinors = records.map((record) => (record.extended ? (isKind(WAVEFORMS)(record) ? 3 : 4) : 0));
  return {
    ...las,
    version: `1.${Math.max(statedMinor, POINT_FORMATS[pointFormat].since, ...new Set(neededMinors))}`,
    pointFormat,
    records,
    globalEncoding: las.globalEncoding ?? (pointFormat >= FIRST_MODERN_FORMAT ? SYSTEM_IS_WKT : 0),
    fileSourceId: las.fileSourceId ?? 0,
    projectId: las.projectId ?? new Uint8Array(16),
    systemIdentifier: las.systemIdentifier ?? "OTHER",
    created: las.created ?? today(),
  };
}

function today(): [day: number, year: number] {
  const year = new Date().getUTCFullYear();
  return [Math.floor((Date.now() - Date.UTC(year, 0, 0)) / MILLISECONDS_PER_DAY), year];
}
