/** The connections of one process to Redis. They outlast a restart, and end in one error if it stays away. */
import { isIP } from "node:net";
import type { Redis, RedisOptions } from "ioredis";
import { describeAddress, QueueError, type QueueSettings } from "./address.js";
import type { Packages } from "./packages.js";

const PING_MILLISECONDS = 500;
const RECONNECT_MILLISECONDS = 500;
const FIRST_ANSWER_SECONDS = 10;
/** What a command may be told while Redis restarts. */
const PASSING = /^(NOSCRIPT|LOADING|BUSY|Connection is closed|Command aborted)/;

const CAUSES: Record<string, string> = {
  EAI_AGAIN: "its name cannot be looked up",
  ECONNREFUSED: "the connection is refused",
  ECONNRESET: "the connection was cut",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "there is no route to it",
  ENOTFOUND: "there is no such host",
  ETIMEDOUT: "it does not answer",
  NOAUTH: "it asks for a password",
  WRONGPASS: "it refuses the user or the password",
};

function optionsFor({ address }: QueueSettings): RedisOptions {
  const { host, port, db, username, password, usesTls } = address;
  return {
    host,
    port,
    db,
    username,
    password,
    tls: usesTls ? { servername: isIP(host) ? undefined : host } : undefined,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MILLISECONDS,
  };
}

export class Link {
  /** For BullMQ, which would connect to this machine if it were given none. */
  readonly connection: Redis;
  /** Rejects when there is no use in going on. */
  readonly lost: Promise<never>;
  readonly #operation: string;
  readonly #settings: QueueSettings;
  readonly #clients: Redis[] = [];
  readonly #timer = setInterval(() => this.#ping(), PING_MILLISECONDS);
  #reject: (error: Error) => void = () => {};
  #mayWait: boolean;
  /** Counted rather than timed, so that a process which was held up does not blame Redis. */
  #silentPings = 0;
  #isPinging = false;
  #lastProblem: Error | undefined;

  /** Unless Redis is known to have answered before, the first failure is final. */
  constructor(operation: string, { Redis }: Packages, settings: QueueSettings, hasAnswered = false) {
    this.#operation = operation;
    this.#settings = settings;
    this.#mayWait = hasAnswered;
    this.lost = new Promise((_, reject) => {
      this.#reject = reject;
    });
    this.lost.catch(() => {});
    const connect = (options?: RedisOptions): Redis => {
      const client: Redis = new Redis({ ...optionsFor(settings), ...options });
      // BullMQ makes copies, and cannot close one that has never connected.
      client.duplicate = connect as Redis["duplicate"];
      client.on("error", (error) => this.#onConnectionError(error));
      this.#clients.push(client);
      return client;
    };
    this.connection = connect();
  }

  /** Waits for Redis' first answer. From then on it may be away for a while. */
  async reach(): Promise<void> {
    await this.ask(this.connection.ping());
    this.#mayWait = true;
  }

  /** The answer, or undefined if a restart swallowed it. */
  async ask<T>(request: Promise<T>): Promise<T | undefined> {
    const answer = request.catch((error: Error) => {
      if (PASSING.test(error.message) || "syscall" in error) return undefined;
      this.#fail("cannot be used", error);
      return this.lost;
    });
    return await Promise.race([this.lost, answer]);
  }

  /** For BullMQ's errors. Most are about a lock or a job that a restart took, which the leader makes up for. */
  readonly onError = (error: Error): void => {
    if (error.name === "ReplyError" && !PASSING.test(error.message)) this.#fail("cannot be used", error);
  };

  /** Waits for no answer, so it works while Redis is away. */
  close(): void {
    clearInterval(this.#timer);
    for (const client of this.#clients) client.disconnect();
  }

  #onConnectionError(error: Error): void {
    this.#lastProblem = error;
    this.onError(error);
    if (!this.#mayWait) this.#fail("cannot be reached", error);
  }

  #ping(): void {
    const seconds = this.#mayWait ? this.#settings.patienceSeconds : FIRST_ANSWER_SECONDS;
    if (this.#silentPings++ * PING_MILLISECONDS > 1000 * seconds)
      this.#fail(`could not be reached for ${seconds} s`, this.#lastProblem);
    if (this.#isPinging) return;
    this.#isPinging = true;
    this.connection
      .ping()
      .then(() => {
        this.#silentPings = 0;
        this.#lastProblem = undefined;
      }, this.onError)
      .finally(() => {
        this.#isPinging = false;
      });
  }

  /** The client's error is not kept as the cause: it may carry the command that sent the password. */
  #fail(state: string, error: NodeJS.ErrnoException | undefined): void {
    const { address } = this.#settings;
    const { code, message = CAUSES.ETIMEDOUT } = error ?? {};
    const [line] = (address.password ? message.replaceAll(address.password, "***") : message).split("\n");
    const cause = CAUSES[code ?? line.split(" ")[0]] ?? line.replace(/[. ]+$/, "");
    this.#reject(new QueueError(this.#operation, `Redis at ${describeAddress(address)} ${state}: ${cause}.`));
  }
}
