/** LZW on other threads, as zlib has them for deflate. Where none can be had, it is decoded on this one. */
import { availableParallelism } from "node:os";
import { JOBS_IN_FLIGHT } from "../jobs.js";
import { decodeLzw } from "../tiff/lzw.js";
import { ThreadPool } from "./threads.js";

/** Smaller pieces are decoded sooner than they are sent. */
const LEAST_SENT_BYTES = 2 ** 15;
const MOST_SENT_BYTES = 2 ** 24;
/** This much takes about as long to decode as the threads take to start. */
const BYTES_BEFORE_STARTING = 2 ** 23;
const THREADS = Math.min(availableParallelism(), JOBS_IN_FLIGHT);

let bytesSeen = 0;
const spareBuffers: SharedArrayBuffer[] = [];
const pool = new ThreadPool<Uint8Array[], number>(new URL("./lzw-worker.js", import.meta.url), () => {
  bytesSeen = 0;
  spareBuffers.length = 0;
});

async function decodeElsewhere(input: Uint8Array, output: Uint8Array): Promise<number | undefined> {
  const size = input.length + output.length;
  const spare = spareBuffers.pop();
  const buffer = spare && spare.byteLength >= size ? spare : new SharedArrayBuffer(2 * size);
  const sent = new Uint8Array(buffer, output.length, input.length);
  const decoded = new Uint8Array(buffer, 0, output.length);
  sent.set(input);
  const length = await pool.ask([sent, decoded], THREADS);
  output.set(decoded.subarray(0, length ?? 0));
  spareBuffers.push(buffer);
  return length;
}

export async function decodeLzwOnThreads(input: Uint8Array, output: Uint8Array): Promise<number> {
  const suitsThreads =
    THREADS > 1 && output.length >= LEAST_SENT_BYTES && input.length + output.length <= MOST_SENT_BYTES;
  if (suitsThreads) bytesSeen += output.length;
  const length = suitsThreads && bytesSeen >= BYTES_BEFORE_STARTING ? await decodeElsewhere(input, output) : undefined;
  return length ?? decodeLzw(input, output);
}
