import { printable } from "./output.js";

interface ProgressStream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

export interface Tally {
  readonly step: string;
  readonly done: number;
  readonly count: number;
}

const BAR_CELLS = 16;
/** Logs hear only of work that takes longer than this. */
const QUIET_MILLISECONDS = 1000;
const LOG_MILLISECONDS = 10_000;
const ERASE_LINE = "\r\x1b[K";

/** The steps of one job: a bar that is redrawn on a terminal, and plain lines elsewhere. */
export class Progress<Step extends string> implements Disposable {
  readonly #title: string;
  readonly #steps: readonly Step[];
  readonly #stream: ProgressStream;
  readonly #isTerminal: boolean;
  readonly #timer: NodeJS.Timeout | undefined;
  #isLong = false;
  #tally: (Tally & { unit: string }) | undefined;
  #nextLog = 0;
  #current: Step;

  /** The first step begins at once. */
  constructor(title: string, steps: readonly Step[], stream: ProgressStream = process.stderr) {
    this.#title = printable(title);
    this.#steps = steps;
    this.#stream = stream;
    this.#isTerminal = stream.isTTY === true && process.env.TERM !== "dumb";
    this.#current = steps[0];
    if (!this.#isTerminal) {
      this.#timer = setTimeout(() => {
        this.#isLong = true;
        this.#show();
      }, QUIET_MILLISECONDS);
    }
    this.#show();
  }

  begin(step: Step): void {
    this.#current = step;
    this.#tally = undefined;
    this.#show();
  }

  /** Shows how far a long step is. A log hears of its start and end, and now and then in between. */
  count(tally: Tally, unit = " blocks"): void {
    const isNews = tally.step !== this.#tally?.step || tally.done === tally.count || performance.now() > this.#nextLog;
    this.#tally = { ...tally, unit };
    if (isNews) this.#nextLog = performance.now() + LOG_MILLISECONDS;
    if (isNews || this.#isTerminal) this.#show();
  }

  /** As `count`, for a step of which only the share that is done is known. */
  share(step: string, share: number): void {
    const done = Math.floor(100 * share);
    if (step !== this.#tally?.step || done !== this.#tally.done) this.count({ step, done, count: 100 }, " percent");
  }

  warn(message: string): void {
    this.note(`warning: ${message}`);
  }

  /** A line of its own, which the bar makes way for. */
  note(message: string): void {
    this.#stream.write(`${this.#isTerminal ? ERASE_LINE : ""}voxkiln: ${printable(message)}\n`);
    if (this.#isTerminal) this.#show();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    if (this.#isTerminal) this.#stream.write(ERASE_LINE);
  }

  #show(): void {
    const tally = this.#tally;
    const { step, done, count } = tally ?? {
      step: this.#current,
      done: this.#steps.indexOf(this.#current),
      count: this.#steps.length,
    };
    const amount = tally ? `${done} of ${count}${tally.unit}` : `step ${done + 1} of ${count}`;
    if (this.#isTerminal) {
      const bar = "#".repeat(Math.round((BAR_CELLS * done) / count)).padEnd(BAR_CELLS, "-");
      const line = `[${bar}] ${step.padEnd(9)} ${tally ? `${amount}, ` : ""}${this.#title}`;
      // A line that wraps could not be erased.
      this.#stream.write(ERASE_LINE + line.slice(0, (this.#stream.columns || 80) - 1));
    } else if (this.#isLong) {
      this.#stream.write(`${this.#title}: ${step} (${amount})\n`);
    }
  }
}
