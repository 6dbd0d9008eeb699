/** Worker threads for work that the asking thread can also do itself, as it must whenever they give no answer. */

import { parentPort, Worker } from "node:worker_threads";
import { takingTurns } from "../../overlap.js";

const IDLE_MILLISECONDS = 2000;

class Thread<Answer> {
  readonly #worker: Worker;
  /** Answers come in the order of the requests. */
  readonly waiting: ((answer: Answer | undefined) => void)[] = [];
  hasEnded = false;

  constructor(script: URL) {
    this.#worker = new Worker(script, { execArgv: [] });
    this.#worker.on("message", (answer) => {
      this.waiting.shift()?.(answer);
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

  ask(request: unknown): Promise<Answer | undefined> {
    this.#worker.postMessage(request);
    this.#worker.ref();
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  end(): void {
    this.#worker.terminate();
  }
}

/** Its threads start when there is work for them, and end once all have been idle for a while. */
export class ThreadPool<Request, Answer> {
  readonly #script: URL;
  readonly #onEnd: (() => void) | undefined;
  readonly #threads: Thread<Answer>[] = [];
  #idleTimer: NodeJS.Timeout | undefined;

  /** `script` calls `answerRequests`. */
  constructor(script: URL, onEnd?: () => void) {
    this.#script = script;
    this.#onEnd = onEnd;
  }

  /** Undefined if no thread can be had or the work failed there. The caller then does it, and so gets the error itself. */
  async ask(request: Request, mostThreads: number): Promise<Answer | undefined> {
    this.#idleTimer ??= setTimeout(() => this.#endIfIdle(), IDLE_MILLISECONDS).unref();
    const answer = await this.#leastBusy(mostThreads)?.ask(request);
    this.#idleTimer?.refresh();
    return answer;
  }

  #leastBusy(mostThreads: number): Thread<Answer> | undefined {
    const threads = this.#threads;
    if (threads.length < mostThreads && threads.every(({ waiting }) => waiting.length > 0)) {
      try {
        threads.push(new Thread(this.#script));
      } catch {
        // Node's permission model can forbid threads.
      }
    }
    const usable = threads.slice(0, mostThreads).filter(({ hasEnded }) => !hasEnded);
    return usable.sort((a, b) => a.waiting.length - b.waiting.length)[0];
  }

  #endIfIdle(): void {
    if (this.#threads.some(({ waiting }) => waiting.length > 0)) return;
    for (const thread of this.#threads.splice(0)) thread.end();
    this.#idleTimer = undefined;
    this.#onEnd?.();
  }
}

/** The other end, in a thread of a pool. It does one request at a time. */
export function answerRequests<Request>(answer: (request: Request) => unknown): void {
  const inTurn = takingTurns();
  parentPort?.on("message", (request: Request) =>
    inTurn(async () => {
      try {
        parentPort?.postMessage(await answer(request));
      } catch {
        parentPort?.postMessage(undefined);
      }
    }),
  );
}
