import { parentPort } from "node:worker_threads";
import { decodeLzw } from "../tiff/lzw.js";

// Undefined stands for any failure. The other thread then decodes the same bytes, and so gets the error itself.
parentPort?.on("message", ([input, output]: Uint8Array[]) => {
  try {
    parentPort?.postMessage(decodeLzw(input, output));
  } catch {
    parentPort?.postMessage(undefined);
  }
});
