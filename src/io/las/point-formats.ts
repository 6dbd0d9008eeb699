/** The fields of LAS's point formats 0 to 10, under laspy's names. */
import type { DType } from "../../dtype.js";
import type { Field } from "../columns.js";

export interface LasField extends Field {
  /** The names and sizes of what is packed into this byte, from its lowest bit up. */
  readonly bits?: readonly [name: string, size: number][];
}

const fieldsOf = (types: Record<string, DType>): LasField[] =>
  Object.entries(types).map(([name, dtype]) => ({ name, dtype, width: 1 }));
const packed = (sizes: Record<string, number>): LasField => ({
  name: "",
  dtype: "uint8",
  width: 1,
  bits: Object.entries(sizes),
});

const START = fieldsOf({ x: "int32", y: "int32", z: "int32", intensity: "uint16" });
const LEGACY = [
  ...START,
  packed({ return_number: 3, number_of_returns: 3, scan_direction_flag: 1, edge_of_flight_line: 1 }),
  packed({ classification: 5, synthetic: 1, key_point: 1, withheld: 1 }),
  ...fieldsOf({ scan_angle_rank: "int8", user_data: "uint8", point_source_id: "uint16" }),
];
const TIME = fieldsOf({ gps_time: "float64" });
const MODERN = [
  ...START,
  packed({ return_number: 4, number_of_returns: 4 }),
  packed({
    synthetic: 1,
    key_point: 1,
    withheld: 1,
    overlap: 1,
    scanner_channel: 2,
    scan_direction_flag: 1,
    edge_of_flight_line: 1,
  }),
  ...fieldsOf({ classification: "uint8", user_data: "uint8", scan_angle: "int16", point_source_id: "uint16" }),
  ...TIME,
];
const COLOUR = fieldsOf({ red: "uint16", green: "uint16", blue: "uint16" });
const INFRARED = fieldsOf({ nir: "uint16" });
const WAVE = fieldsOf({
  wavepacket_index: "uint8",
  wavepacket_offset: "uint64",
  wavepacket_size: "uint32",
  return_point_wave_location: "float32",
  x_t: "float32",
  y_t: "float32",
  z_t: "float32",
});

interface PointFormat {
  readonly fields: readonly LasField[];
  /** The x of the first LAS 1.x that has it. */
  readonly since: number;
  /** The number of the format that has colours too. */
  readonly coloured: number;
}

export const POINT_FORMATS: readonly PointFormat[] = [
  { fields: LEGACY, since: 0, coloured: 2 },
  { fields: [...LEGACY, ...TIME], since: 0, coloured: 3 },
  { fields: [...LEGACY, ...COLOUR], since: 2, coloured: 2 },
  { fields: [...LEGACY, ...TIME, ...COLOUR], since: 2, coloured: 3 },
  { fields: [...LEGACY, ...TIME, ...WAVE], since: 3, coloured: 5 },
  { fields: [...LEGACY, ...TIME, ...COLOUR, ...WAVE], since: 3, coloured: 5 },
  { fields: MODERN, since: 4, coloured: 7 },
  { fields: [...MODERN, ...COLOUR], since: 4, coloured: 7 },
  { fields: [...MODERN, ...COLOUR, ...INFRARED], since: 4, coloured: 8 },
  { fields: [...MODERN, ...WAVE], since: 4, coloured: 10 },
  { fields: [...MODERN, ...COLOUR, ...INFRARED, ...WAVE], since: 4, coloured: 10 },
];

export const FIRST_MODERN_FORMAT = 6;
