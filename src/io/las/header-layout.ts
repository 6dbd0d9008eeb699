/** The public header block of LAS 1.0 to 1.4. */

/** The offsets of its fields. */
export const AT = {
  fileSourceId: 4,
  globalEncoding: 6,
  projectId: 8,
  version: 24,
  systemIdentifier: 26,
  software: 58,
  created: 90,
  headerBytes: 94,
  pointsStart: 96,
  recordCount: 100,
  pointFormat: 104,
  recordLength: 105,
  legacyCount: 107,
  legacyCountByReturn: 111,
  scale: 131,
  offset: 155,
  bounds: 179,
  waveformsStart: 227,
  extendedStart: 235,
  extendedCount: 243,
  count: 247,
  countByReturn: 255,
};

/** By minor version. */
export const HEADER_BYTES = [227, 227, 227, 235, 375];
export const HAS_WAVEFORMS = 2;
