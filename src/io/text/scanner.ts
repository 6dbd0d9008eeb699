import { decimalToFloat, POWERS_OF_TEN } from "./decimal.js";

const [LINE_FEED, RETURN, SPACE, HASH, PLUS, MINUS, POINT, ZERO] = [10, 13, 32, 35, 43, 45, 46, 48];
const [ONE, LOWER_E, LOWER_I, LOWER_N, LOWER_CASE_BIT] = [49, 101, 105, 110, 32];
/** Below this, another digit still leaves an exact integer. */
const ROOM_FOR_A_DIGIT = 9e14;
/** With the spellings of old Windows runtimes, such as -1.#IND00 and -nan(ind). */
const NOT_FINITE = /^(?:(inf(?:inity)?|1\.#inf0*)|nan(?:\(\w*\))?|1\.#(?:[qs]nan|ind)0*)/i;

const decoder = new TextDecoder();

/** A position in UTF-8 text. Numbers are read from its bytes, several times faster than from strings. */
export class Scanner {
  readonly bytes: Uint8Array;
  at = 0;
  /** Counted from 1. */
  line: number;
  /** The last number that was read, and the power of ten of its last digit. */
  value = NaN;
  lastPlace = 0;
  decimalMark = POINT;

  constructor(bytes: Uint8Array, line = 1) {
    this.bytes = bytes;
    this.line = line;
    if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) this.at = 3;
  }

  get isDone(): boolean {
    return this.at >= this.bytes.length;
  }

  get isAtLineEnd(): boolean {
    return this.isDone || this.bytes[this.at] === LINE_FEED || this.bytes[this.at] === RETURN;
  }

  get isAtWordEnd(): boolean {
    return this.isDone || this.bytes[this.at] <= SPACE;
  }

  /** Passes spaces and control characters within the line, but not the byte `except`. */
  skipSpaces(except = LINE_FEED): void {
    while (!this.isAtLineEnd && this.bytes[this.at] <= SPACE && this.bytes[this.at] !== except) this.at++;
  }

  skipBlankLines(): void {
    for (this.skipSpaces(); this.isAtLineEnd && !this.isDone; this.skipSpaces()) this.skipLine();
  }

  skipLine(): void {
    while (!this.isAtLineEnd) this.at++;
    if (this.isDone) return;
    if (this.bytes[this.at++] === RETURN && this.bytes[this.at] === LINE_FEED) this.at++;
    this.line++;
  }

  readLine(): string {
    const start = this.at;
    this.skipLine();
    return this.textFrom(start).replace(/\r?\n$|\r$/, "");
  }

  readWord(): string {
    const start = this.at;
    while (!this.isAtWordEnd) this.at++;
    return this.textFrom(start);
  }

  /** At most 1 MiB of it, which no name, comment or number reaches. */
  textFrom(start: number): string {
    return decoder.decode(this.bytes.subarray(start, Math.min(this.at, start + 2 ** 20)));
  }

  /** Reads a number into `value`, rounded as `Number` does it. If there is none, it stays in place. */
  readNumber(): boolean {
    const { bytes } = this;
    const end = bytes.length;
    let at = this.at;
    if (at >= end) return false;
    const sign = bytes[at] === MINUS ? -1 : 1;
    if (sign < 0 || bytes[at] === PLUS) at++;
    const start = at;
    let head = 0;
    let tail = 0;
    let tailDigits = 0;
    let mark = -1;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit < 0 || digit > 9) {
        if (mark >= 0 || bytes[at] !== this.decimalMark) break;
        mark = at;
      } else if (head < ROOM_FOR_A_DIGIT) {
        head = head * 10 + digit;
      } else {
        tail = tail * 10 + digit;
        tailDigits++;
      }
    }
    const hasDigits = at - start > (mark < 0 ? 0 : 1);
    if (!hasDigits || (at < end && bytes[at] === HASH)) return this.#readNotFinite(start, sign);

    this.at = at;
    this.lastPlace = mark < 0 ? 0 : mark + 1 - at;
    if (at < end && (bytes[at] | LOWER_CASE_BIT) === LOWER_E) this.lastPlace += this.#readExponent();
    let magnitude = decimalToFloat(head, tail, tailDigits, this.lastPlace);
    if (Number.isNaN(magnitude)) magnitude = Number(this.textFrom(start).replace(",", "."));
    this.value = sign * magnitude;
    return true;
  }

  /** Whether the last number has digits that the nearest float32 would not print. */
  get exceedsFloat32(): boolean {
    const { value, lastPlace } = this;
    const error = Math.abs(Math.fround(value) - value);
    const unit = lastPlace <= 0 && lastPlace >= -22 ? 1 / POWERS_OF_TEN[-lastPlace] : 10 ** lastPlace;
    return error > 0.501 * unit + 1e-15 * Math.abs(value);
  }

  #readExponent(): number {
    const { bytes } = this;
    const sign = bytes[this.at + 1];
    let exponent = 0;
    let at = this.at + (sign === MINUS || sign === PLUS ? 2 : 1);
    for (; at < bytes.length && bytes[at] >= ZERO && bytes[at] <= ZERO + 9; this.at = ++at) {
      exponent = Math.min(exponent * 10 + bytes[at] - ZERO, 1e8);
    }
    return sign === MINUS ? 0 - exponent : exponent;
  }

  #readNotFinite(start: number, sign: number): boolean {
    const first = this.bytes[start] | LOWER_CASE_BIT;
    if (first !== LOWER_N && first !== LOWER_I && first !== ONE) return false;
    let text = "";
    for (let at = start; at < start + 16 && this.bytes[at] > SPACE; at++) text += String.fromCharCode(this.bytes[at]);
    const match = NOT_FINITE.exec(text);
    if (!match) return false;
    this.at = start + match[0].length;
    this.value = match[1] ? sign * Infinity : NaN;
    return true;
  }
}
