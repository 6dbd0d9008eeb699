// The numbers of the TIFF 6.0 and BigTIFF specifications.

export const Tag = {
  NewSubfileType: 254,
  ImageWidth: 256,
  ImageLength: 257,
  BitsPerSample: 258,
  Compression: 259,
  Photometric: 262,
  FillOrder: 266,
  ImageDescription: 270,
  StripOffsets: 273,
  SamplesPerPixel: 277,
  RowsPerStrip: 278,
  StripByteCounts: 279,
  XResolution: 282,
  YResolution: 283,
  PlanarConfiguration: 284,
  ResolutionUnit: 296,
  Software: 305,
  Predictor: 317,
  TileWidth: 322,
  TileLength: 323,
  TileOffsets: 324,
  TileByteCounts: 325,
  SubIfds: 330,
  ExtraSamples: 338,
  SampleFormat: 339,
  ImageDepth: 32997,
  MetaMorphPlanes: 33629,
  FluoViewHeader: 34361,
  ZeissLsmInfo: 34412,
  HamamatsuNdpi: 65420,
} as const;

export type TagName = keyof typeof Tag;

export const FieldType = {
  Byte: 1,
  Ascii: 2,
  Short: 3,
  Long: 4,
  Rational: 5,
  Float: 11,
  Double: 12,
  Ifd: 13,
  Long8: 16,
  Ifd8: 18,
} as const;
export const SampleFormat = { Unsigned: 1, Signed: 2, Float: 3, Undefined: 4 } as const;
export const Photometric = { MinIsBlack: 1, Rgb: 2, YCbCr: 6 } as const;
export const Predictor = { None: 1, Horizontal: 2, FloatingPoint: 3 } as const;
export const ResolutionUnit = { None: 1, Inch: 2, Centimetre: 3 } as const;
export const PlanarConfiguration = { Chunky: 1, Planar: 2 } as const;
export const UNCOMPRESSED = 1;

/** The widths in bytes that tell classic TIFF from BigTIFF. */
export interface Variant {
  header: number;
  entryCount: number;
  entry: number;
  offset: number;
}

export const CLASSIC: Variant = { header: 8, entryCount: 2, entry: 12, offset: 4 };
export const BIG: Variant = { header: 16, entryCount: 8, entry: 20, offset: 8 };
