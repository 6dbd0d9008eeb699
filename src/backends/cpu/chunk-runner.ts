import { CONTROL } from "./layout.js";

type Entry = (scratch: number, begin: number, end: number) => void;

/** Takes chunks of the running launch from the shared counter and runs them. Every thread has one. */
export class ChunkRunner {
  #control: Int32Array = new Int32Array(0);
  readonly #memory: WebAssembly.Memory;
  readonly #thread: number;
  readonly #entries = new Map<number, Entry>();
  #knownDiscards = 0;

  constructor(memory: WebAssembly.Memory, thread: number) {
    this.#memory = memory;
    this.#thread = thread;
  }

  get control(): Int32Array {
    // A memory that is not shared empties its views when it grows.
    if (this.#control.length === 0) this.#control = new Int32Array(this.#memory.buffer, 0, 128);
    return this.#control;
  }

  /** Makes a module the one to run for the code at this address. */
  adopt(address: number, module: WebAssembly.Module): Entry {
    const entry = new WebAssembly.Instance(module, { env: { memory: this.#memory } }).exports.run as Entry;
    this.#entries.set(address, entry);
    return entry;
  }

  /** Only between launches. The other threads forget all of their modules, which V8's cache gives back cheaply. */
  discard(address: number): void {
    this.#entries.delete(address);
    this.#knownDiscards = Atomics.add(this.control, CONTROL.discards, 1) + 1;
  }

  /** A kernel's code lies in the shared memory, so workers get it without ever returning to their event loop. */
  #load(address: number, length: number): Entry {
    // Growing by nothing renews this thread's view of a memory that another thread has grown.
    this.#memory.grow(0);
    return this.adopt(address, new WebAssembly.Module(new Uint8Array(this.#memory.buffer, address, length).slice()));
  }

  /** False if there was no chunk left to take. */
  runChunk(): boolean {
    const { control } = this;
    let chunk: number;
    do {
      chunk = Atomics.load(control, CONTROL.claimed);
      if (chunk === Atomics.load(control, CONTROL.published)) return false;
    } while (Atomics.compareExchange(control, CONTROL.claimed, chunk, chunk + 1) !== chunk);

    if (control[CONTROL.discards] !== this.#knownDiscards) this.#entries.clear();
    this.#knownDiscards = control[CONTROL.discards];
    const size = control[CONTROL.chunkSize];
    const begin = ((chunk - control[CONTROL.firstChunk]) | 0) * size;
    const scratch = control[CONTROL.scratchAddress] + this.#thread * control[CONTROL.scratchStride];
    try {
      const address = control[CONTROL.codeAddress] >>> 0;
      const run = this.#entries.get(address) ?? this.#load(address, control[CONTROL.codeLength]);
      run(scratch, begin, Math.min(begin + size, control[CONTROL.total]));
    } catch {
      Atomics.store(control, CONTROL.failed, 1);
    }
    const finished = (Atomics.add(control, CONTROL.finished, 1) + 1) | 0;
    if (finished === Atomics.load(control, CONTROL.published)) Atomics.notify(control, CONTROL.finished);
    return true;
  }
}
