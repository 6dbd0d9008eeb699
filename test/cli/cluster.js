// A Redis on loopback, with workers and runs as processes that a test can watch and kill.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { V8_FLAGS } from "../support/v8-flags.js";
import { MAIN, sandbox } from "./support.js";

export const HOST = "127.0.0.1";
/** It has characters that an address must escape. */
export const PASSWORD = "hush-hush/p@ss#1";
export const SECRET = /hush-hush/;

const hasRedis = process.platform !== "win32" && spawnSync("redis-server", ["--version"]).status === 0;
const hasPackages = await Promise.all([import("bullmq"), import("ioredis")]).catch(() => false);
export const NEEDS_PACKAGES = { skip: !hasPackages && "this needs the packages bullmq and ioredis" };
/** The limit only ends a test that hangs. */
export const NEEDS_REDIS = {
  skip: NEEDS_PACKAGES.skip || (!hasRedis && "this needs redis-server, on Unix"),
  timeout: 300_000,
};

export async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export function addressOf(port, password = PASSWORD) {
  return `redis://:${encodeURIComponent(password)}@${HOST}:${port}`;
}

class Watched {
  /** Standard output and standard error. */
  output = "";
  #child;
  #hasEnded = false;
  #onNews = new Set();

  constructor(command, words, options) {
    this.#child = spawn(command, words, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.#child.stdout, this.#child.stderr])
      stream.setEncoding("utf8").on("data", (text) => {
        this.output += text;
        for (const look of this.#onNews) look();
      });
    this.ended = once(this.#child, "close").then(([status]) => {
      this.#hasEnded = true;
      for (const look of this.#onNews) look();
      return status;
    });
  }

  /** Gives the match, once there is one. */
  says(pattern) {
    return new Promise((resolve, reject) => {
      const look = () => {
        const match = this.output.match(pattern);
        if (match) resolve(match);
        else if (this.#hasEnded) reject(new Error(`It ended without saying ${pattern}:\n${this.output}`));
      };
      this.#onNews.add(look);
      look();
    });
  }

  async exitsWith(status, pattern = /(?:)/) {
    assert.equal(await this.ended, status, this.output);
    assert.match(this.output, pattern);
  }

  signal(name) {
    this.#child.kill(name);
  }

  async kill() {
    this.signal("SIGKILL");
    await this.ended;
  }
}

/** A sandbox whose folder `shared` is the workers' root. No process that is started here may show the password. */
export async function cluster(t) {
  const processes = [];
  // Hooks run in the order in which they were added, and this one must come before the folder is removed.
  t.after(() => Promise.all(processes.map((each) => each.kill())));
  const box = sandbox(t);
  t.after(() => {
    for (const { output } of processes) assert.doesNotMatch(output, SECRET);
  });
  mkdirSync(box.path("shared"));
  const port = await freePort();
  const watch = (command, words, env) => {
    processes.push(new Watched(command, words, { cwd: box.path("."), env: { ...process.env, ...env } }));
    return processes.at(-1);
  };

  const start = (command, { fault, env } = {}) => {
    const preload = fault ? ["--import", new URL(`faults.js?${fault}`, import.meta.url).href] : [];
    const variables = { VOXKILN_DEVICE: "cpu", VOXKILN_QUEUE: addressOf(port), ...env };
    return watch(process.execPath, [...V8_FLAGS, ...preload, MAIN, ...command.split(" ")], variables);
  };
  let redis;
  /** It saves nothing, so a restart loses all jobs. */
  const startRedis = async () => {
    redis = watch("redis-server", ["--bind", HOST, "--port", port, "--save", "", "--requirepass", PASSWORD]);
    await redis.says(/Ready to accept connections/);
  };
  await startRedis();

  return {
    ...box,
    port,
    start,
    startRedis,
    killRedis: () => redis.kill(),
    async startWorker(flags = "", options = {}) {
      const worker = start(`worker --root shared ${flags}`.trim(), options);
      await worker.says(/is ready for blocks/);
      return worker;
    },
  };
}
