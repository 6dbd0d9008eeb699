import type { Check, Pure, ScalarType, Value } from "./ir.js";

/** One run of statements in the IR. What is computed in it is at hand for as long as it is open. */
export interface Nest {
  isOpen: boolean;
}

type Repeatable = Pure | Check;

interface Entry {
  readonly statement: Repeatable;
  readonly type: ScalarType | undefined;
  readonly nest: Nest;
  /** An earlier entry with the same hash. */
  readonly next: Entry | undefined;
}

/** Keeps a hash among the integers that JavaScript engines store without allocating. */
const SMALL_INTEGER = 2 ** 30 - 1;

/** The expressions and checks that need not be repeated. They are hashed by their operands: a string key costs more. */
export class Computed {
  readonly #entries = new Map<number, Entry>();
  readonly #ids = new Map<Value, number>();

  /** An equal statement that is still at hand. Without one it gives `statement`, which is known from then on. */
  share<S extends Repeatable>(statement: S, nest: Nest): S {
    const { op, args } = statement;
    const type = statement.op === "check" ? undefined : statement.type;
    const hash = this.#hash(args);
    let next = this.#entries.get(hash);
    while (next && !next.nest.isOpen) next = next.next;
    for (let entry = next; entry; entry = entry.next) {
      const earlier = entry.statement;
      const isAlike = earlier.op === op && entry.type === type && entry.nest.isOpen;
      if (isAlike && earlier.args.every((value, place) => value === args[place])) return earlier as S;
    }
    this.#entries.set(hash, { statement, type, nest, next });
    return statement;
  }

  #hash(args: readonly Value[]): number {
    let hash = 0;
    for (let place = 0; place < args.length; place++) {
      let id = this.#ids.get(args[place]);
      if (id === undefined) {
        id = this.#ids.size + 1;
        this.#ids.set(args[place], id);
      }
      hash = (Math.imul(hash, 32749) + id) & SMALL_INTEGER;
    }
    return hash;
  }
}
