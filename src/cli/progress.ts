import { printable } from "./output.js";

export interface ProgressStream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

const BAR_CELLS = 16;
/** Logs hear only of work that takes longer than this. */
const QUIET_MILLISECONDS = 1000;
const ERASE_LINE = "\r\x1b[K";

/** The steps of one job: a bar that is redrawn on a terminal, and plain lines elsewhere. */
export class Progress<Step extends string> implements Disposable {
  readonly #title: string;
  readonly #steps: readonly Step[];
  readonly #stream: ProgressStream;
  readonly #isTerminal: boolean;
  readonly #timer: NodeJS.Timeout | undefined;
  #isLong = false;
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
    this.#show();
  }

  /** A line of its own, which the bar makes way for. */
  warn(message: string): void {
    this.#stream.write(`${this.#isTerminal ? ERASE_LINE : ""}voxkiln: warning: ${printable(message)}\n`);
    if (this.#isTerminal) this.#show();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    if (this.#isTerminal) this.#stream.write(ERASE_LINE);
  }

  #show(): void {
    const done = this.#steps.indexOf(this.#current);
    if (this.#isTerminal) {
      const bar = "#".repeat(Math.round((BAR_CELLS * done) / this.#steps.length)).padEnd(BAR_CELLS, "-");
      const line = `[${bar}] ${this.#current.padEnd(9)} ${this.#title}`;
      // A line that wraps could not be erased.
      this.#stream.write(ERASE_LINE + line.slice(0, (this.#stream.columns || 80) - 1));
    } else if (this.#isLong) {
      this.#stream.write(`${this.#title}: ${this.#current} (step ${done + 1} of ${this.#steps.length})\n`);
    }
  }
}
