// The Python process that runs the peers. It gets one request at a time, so the two sides never compete.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { NDArray } from "voxkiln";
import { readImage, writeImage } from "voxkiln/io";
import { copyToHost } from "../host.js";
import { scratchFolder } from "../scratch.js";

const SERVER = fileURLToPath(new URL("server.py", import.meta.url));
const PYTHON = process.env.VOXKILN_PYTHON || "python3";
const PART_TYPES = { complex64: "float32", complex128: "float64" };

export class Peer {
  versions;
  #child;
  #replies;
  #folder = scratchFolder();
  #files = new Map();
  #filesWritten = 0;
  #budgetSeconds;

  static async start(device, { isGpu }) {
    const peer = new Peer(isGpu ? (device.id.split(":")[1] ?? "0") : undefined);
    try {
      peer.versions = await peer.#reply();
      return peer;
    } catch (error) {
      const packages = `SciPy and scikit-image 0.25.2 or later${isGpu ? ", and CuPy (such as cupy-cuda13x)" : ""}`;
      const remedy = `Install ${packages} with pip, name another Python in VOXKILN_PYTHON, or pass --no-peers.`;
      throw new Error(`The peers cannot run in ${PYTHON}: ${error.message}\n${remedy}`);
    }
  }

  constructor(gpuIndex) {
    // Time on a GPU's host is dear, so slow peers get fewer repeats there.
    this.#budgetSeconds = gpuIndex ? 1 : 8;
    const args = [SERVER, this.#folder, ...(gpuIndex ? [gpuIndex] : [])];
    this.#child = spawn(PYTHON, args, { stdio: ["pipe", "pipe", "inherit"] });
    this.#replies = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    // Either failure also ends the replies, and is reported there.
    this.#child.on("error", () => {});
    this.#child.stdin.on("error", () => {});
    process.prependListener("exit", () => this.#child.kill());
  }

  /** Gives { name, timing, result }, or the module that it `lacks`. Device arrays arrive as NumPy arrays. */
  time(task, args) {
    return this.#request(task, args, this.#budgetSeconds);
  }

  /** The result alone, from one run. */
  async compute(task, args) {
    return (await this.#request(task, args, 0)).result;
  }

  forgetDisposed() {
    for (const [array, file] of this.#files) {
      if (!array.disposed) continue;
      rmSync(file);
      this.#files.delete(array);
    }
  }

  stop() {
    this.#child.stdin.end();
  }

  async #request(task, args, budget) {
    const encoded = {};
    for (const [name, value] of Object.entries(args))
      encoded[name] =
        value instanceof NDArray ? { file: await this.#fileOf(value), isComplex: value.dtype in PART_TYPES } : value;
    this.#child.stdin.write(`${JSON.stringify({ task, args: encoded, budget })}\n`);
    const reply = await this.#reply();
    return reply.lacks ? reply : { ...reply, result: await decode(reply.result) };
  }

  async #reply() {
    const { done, value } = await this.#replies.next();
    if (done) throw new Error(this.#child.pid ? "Python ended without an answer." : "There is no such program.");
    const reply = JSON.parse(value);
    if (reply.error) throw new Error(reply.error);
    return reply;
  }

  async #fileOf(array) {
    if (!this.#files.has(array)) {
      const file = join(this.#folder, `input-${this.#filesWritten++}.npy`);
      await writeImage(file, asPairs(await copyToHost(array)));
      this.#files.set(array, file);
    }
    return this.#files.get(array);
  }
}

/** Complex arrays travel as real ones with a last axis of two. */
function asPairs({ data, shape, dtype }) {
  return dtype in PART_TYPES ? { data, shape: [...shape, 2], dtype: PART_TYPES[dtype] } : { data, shape, dtype };
}

function fromPairs({ data, shape, dtype }) {
  return { data, shape: shape.slice(0, -1), dtype: dtype === "float64" ? "complex128" : "complex64" };
}

/** Reads and removes the files in a result. */
async function decode(value) {
  if (Array.isArray(value)) return value;
  if (value.file) {
    const array = await readImage(value.file).finally(() => rmSync(value.file));
    return value.isComplex ? fromPairs(array) : array;
  }
  const entries = Object.entries(value).map(async ([name, member]) => [name, await decode(member)]);
  return Object.fromEntries(await Promise.all(entries));
}
