import { byteWindows } from "../byte-source.js";
import type { HostImage } from "../host-image.js";
import { descrOf, encodeNpyHeader } from "./header.js";

/** The pieces of a .npy file. The format has no place for axes or a calibration. */
export function encodeNpy({ data, shape, dtype }: HostImage): Uint8Array[] {
  return [encodeNpyHeader(descrOf(dtype), shape), ...byteWindows(data)];
}
