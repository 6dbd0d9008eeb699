/** How our own files keep what LAS has no place for. Other programs see ordinary extra bytes and one unknown record. */
import type { LasRecord } from "../point-cloud.js";

/** Before the name of an attribute that the standard field of that name could hold only roughly. */
export const EXACT_PREFIX = "exact_";

/** An extra byte that is 1 for a point without a finite position. Such a point is also marked as withheld. */
export const NO_POSITION = "no_position";

/** LAS wants colours to span 16 bits. */
export const BYTE_TO_WORD = 257;

export const BYTE_COLOURS: LasRecord = {
  userId: "voxkiln",
  recordId: 1,
  description: "8-bit colours times 257",
  data: new Uint8Array(0),
};
