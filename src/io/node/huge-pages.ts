import koffi from "koffi";
import { preferHugePages } from "../../backends/host-memory.js";

export function adviseHugePages({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
  preferHugePages(Number(koffi.address(new Uint8Array(buffer, byteOffset, 1))), byteLength);
}
