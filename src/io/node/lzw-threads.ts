/** LZW on other threads, as zlib has them for deflate. Where none can be had, it is decoded on this one. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { JOBS_IN_FLIGHT } from "../jobs.js";
import { decodeLzw } from "../tiff/lzw.js";

/** Smaller pieces are decoded sooner than they are sent. */
const LEAST_SENT_BYTES = 2 ** 15;
const MOST_SENT_BYTES = 2 ** 24;
/** This much takes about as long to decode as the threads take to start. */
const BYTES_BEFORE_STARTING = 2 ** 23;
const IDLE_MILLISECONDS = 2000;

class Thread {
  readonly #worker = new Worker(new URL("./lzw-worker.js", import.meta.url), { execArgv: [] });
  /** Answers come in the order of the requests. */
  readonly waiting: ((length: number | undefined) => void)[] = [];
  hasEnded = false;

  constructor() {
    this.#worker.on("message", (length) => {
      this.waiting.shift()?.(length);
      if (this.waiting.length === 0) this.#worker.unref();
    });
    // An exit follows.
    this.#worker.on("error", () => {});
    this.#worker.on("exit", () => {
      this.hasEnded = true;
      for (const answer of this.waiting.splice(0)) answer(undefined);
    });
    this.#worker.unref();
  }

  decode(input: Uint8Array, output: Uint8Array): Promise<number | undefined> {
    this.#worker.ref();
    this.#worker.postMessage([input, output]);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  end(): void {
    this.#worker.terminate();
  }
}

class Pool {
  readonly #threads: Thread[] = [];
  readonly #spareBuffers: SharedArrayBuffer[] = [];
  #bytesSeen = 0;
  readonly #idleTimer = setTimeout(() => this.#endIfIdle(), IDLE_MILLISECONDS).unref();

  async decode(input: Uint8Array, output: Uint8Array): Promise<number | undefined> {
    this.#idleTimer.refresh();
    const thread = this.#leastBusy(output.length);
    if (!thread) return undefined;
    const size = input.length + output.length;
    const spare = this.#spareBuffers.pop();
    const buffer = spare && spare.byteLength >= size ? spare : new SharedArrayBuffer(2 * size);
    const [sent, decoded] = [
      new Uint8Array(buffer, output.length, input.length),
      new Uint8Array(buffer, 0, output.length),
    ];
    sent.set(input);
    const length = await thread.decode(sent, decoded);
    output.set(decoded.subarray(0, length ?? 0));
    this.#spareBuffers.push(buffer);
    return length;
  }

  #leastBusy(bytes: number): Thread | undefined {
    const wasBelow = this.#bytesSeen < BYTES_BEFORE_STARTING;
    this.#bytesSeen += bytes;
    if (wasBelow && this.#bytesSeen >= BYTES_BEFORE_STARTING) {
      const count = Math.min(availableParallelism(), JOBS_IN_FLIGHT);
      try {
        while (count > 1 && this.#threads.length < count) this.#threads.push(new Thread());
      } catch {
        // Node's permission model can forbid threads.
      }
    }
    return this.#threads.filter(({ hasEnded }) => !hasEnded).sort((a, b) => a.waiting.length - b.waiting.length)[0];
  }

  #endIfIdle(): void {
    if (this.#threads.some(({ waiting }) => waiting.length > 0)) this.#idleTimer.refresh();
    else {
      for (const thread of this.#threads) thread.end();
      pool = undefined;
    }
  }
}

let pool: Pool | undefined;

export async function decodeLzwOnThreads(input: Uint8Array, output: Uint8Array): Promise<number> {
  if (output.length < LEAST_SENT_BYTES || input.length + output.length > MOST_SENT_BYTES)
    return decodeLzw(input, output);
  pool ??= new Pool();
  return (await pool.decode(input, output)) ?? decodeLzw(input, output);
}
