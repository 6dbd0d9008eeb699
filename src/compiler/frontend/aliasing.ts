/**
 * The device has no references, so a list or object is copied when it is assigned, or chosen at run time. This follows
 * the copies along every way through a kernel, and finds each use that could tell one from its original.
 */
import type { Builder } from "../builder.js";
import type { Statement } from "../ir.js";

/** A set of lists and objects, with a bit for each. */
export type Identities = bigint;

/** All that the kernel did not make itself: constants, arguments and the like. */
export const FOREIGN: Identities = 1n;

interface State {
  /** Those that may have missed a change. */
  readonly stale: Identities;
  /** For each copy, the others that JavaScript may hold to be the same thing. */
  readonly twins: ReadonlyMap<Identities, Identities>;
}

function twinsOf({ twins }: State, wanted: Identities): Identities {
  let found = 0n;
  for (const [copy, others] of twins) {
    if (copy & wanted) found |= others;
    if (others & wanted) found |= copy;
  }
  return found;
}

/** Gives `a` itself if `b` adds nothing to it. Undefined stands for code that is never reached. */
function merge(a: State | undefined, b: State | undefined): State | undefined {
  if (!a || !b || a === b) return a ?? b;
  const added = [...b.twins].filter(([copy, others]) => others & ~(a.twins.get(copy) ?? 0n));
  if (added.length === 0 && !(b.stale & ~a.stale)) return a;
  const twins = new Map(a.twins);
  for (const [copy, others] of added) twins.set(copy, others | (twins.get(copy) ?? 0n));
  return { stale: a.stale | b.stale, twins };
}

export class Aliasing {
  readonly #ir: Builder;
  /** Each event has a dead statement that marks its place in the IR. */
  readonly #events = new Map<Statement, (state: State) => State>();
  /** Per list variable: the reads of it, which last until its next assignment. */
  readonly #views = new Map<Identities, Identities>();
  readonly #errors: Error[] = [];
  #latest = FOREIGN;

  constructor(ir: Builder) {
    this.#ir = ir;
  }

  newIdentity(): Identities {
    this.#latest <<= 1n;
    return this.#latest;
  }

  newView(variable: Identities): Identities {
    const view = this.newIdentity();
    this.#views.set(variable, view | (this.#views.get(variable) ?? 0n));
    this.fill(view, 0n);
    return view;
  }

  /** `target` starts afresh, as a copy of one of `sources` if there are any. */
  fill(target: Identities, sources: Identities): void {
    this.#note((state) => {
      const twins = new Map<Identities, Identities>();
      for (const [copy, others] of state.twins) if (copy !== target) twins.set(copy, others & ~target);
      if (sources) twins.set(target, (sources | twinsOf(state, sources)) & ~target);
      return { stale: (state.stale | (this.#views.get(target) ?? 0n)) & ~target, twins };
    });
  }

  read(target: Identities, whenStale: () => Error | undefined): void {
    this.#note((state) => {
      if (state.stale & target) this.#report(whenStale());
      return state;
    });
  }

  write(target: Identities, whenForeign: () => Error): void {
    this.#note((state) => {
      const twins = twinsOf(state, target);
      if (twins & FOREIGN) this.#report(whenForeign());
      return { ...state, stale: state.stale | twins };
    });
  }

  /** Plays the events of a finished kernel, and throws the first error that they give. */
  check(kernel: readonly Statement[]): void {
    const [atStart, atExit] = [0, 1].map(() => new Map<Statement, State | undefined>());
    const follow = (body: readonly Statement[], start: State | undefined): State | undefined =>
      body.reduce((state, statement) => state && step(statement, state), start);
    const step = (statement: Statement, state: State): State | undefined => {
      switch (statement.op) {
        case "exit":
          atExit.set(statement.target, merge(atExit.get(statement.target), state));
          return undefined;
        case "if":
          return merge(follow(statement.whenTrue, state), follow(statement.whenFalse, state));
        case "block":
          return merge(follow(statement.body, state), atExit.get(statement));
        case "loop":
        case "spread": {
          let start = merge(atStart.get(statement), state);
          while (start !== atStart.get(statement)) {
            atStart.set(statement, start);
            start = merge(start, follow(statement.body, start));
          }
          return statement.op === "loop" ? atExit.get(statement) : start;
        }
        default:
          return this.#events.get(statement)?.(state) ?? state;
      }
    };
    follow(kernel, { stale: 0n, twins: new Map() });
    if (this.#errors.length > 0) throw this.#errors[0];
  }

  #report(error: Error | undefined): void {
    if (error) this.#errors.push(error);
  }

  #note(event: (state: State) => State): void {
    const ir = this.#ir;
    this.#events.set(ir.append({ op: "declare", variable: { type: "int32" }, args: [ir.int(0)] }), event);
  }
}
