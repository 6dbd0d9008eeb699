/**
 * Makes a kernel fail if two threads touch a cell of shared memory, in ways that conflict, with no barrier between.
 * The CPU runs a group's threads in turn, so such a race would otherwise show only on a GPU, and seldom.
 */
import { Rewriter } from "../../dist/compiler/passes/rewriter.js";
import { allStatements } from "../../dist/compiler/walk.js";

/** What other threads must not do to a cell beside each kind of access. */
const RIVALS = {
  load: ["store", "atomic"],
  store: ["load", "store", "atomic", "claim"],
  atomic: ["load", "store"],
  claim: ["store"],
};
/** A thread may read a cell first to see whether one of these is needed, since a stale value only costs it the atomic. */
const CLAIMS = ["max", "min", "compareExchange"];
/** A stamp is the number of barriers passed, from 1, above the thread. This in place of the thread means several. */
const SEVERAL = 2047;

const kindOf = ({ op, operation }) => (CLAIMS.includes(operation) ? "claim" : op);

class RaceChecker extends Rewriter {
  /** For each shared array, and each kind of access that it meets, the latest stamp of each cell. */
  #stamps = new Map();
  #ownStamp;
  #checkSites;

  constructor(accesses, checkSites) {
    super();
    for (const access of accesses) {
      const stamps = { ...access.memory, dtype: "int32", written: true };
      this.#stamps.set(access.memory, { [kindOf(access)]: stamps, ...this.#stamps.get(access.memory) });
    }
    this.#checkSites = checkSites;
  }

  run(body) {
    const { ir } = this;
    return ir.capture(() => {
      for (const memory of [...this.#stamps.values()].flatMap(Object.values)) {
        const clear = (cell) => ir.append({ op: "store", memory, args: [cell, ir.int(0)] });
        ir.if(ir.op("eq", ir.builtin("thread"), ir.int(0)), () =>
          ir.spread(ir.int(0), ir.int(memory.length), ir.int(1), clear),
        );
      }
      ir.append({ op: "barrier", args: [] });
      this.#ownStamp = ir.declare(ir.op("add", ir.builtin("thread"), ir.int(SEVERAL + 1)));
      this.body(body);
    });
  }

  statement(statement) {
    const { ir } = this;
    if (statement.op === "barrier")
      ir.assign(this.#ownStamp, ir.op("add", ir.read(this.#ownStamp), ir.int(SEVERAL + 1)));
    if (this.#stamps.has(statement.memory)) this.#check(kindOf(statement), statement);
    super.statement(statement);
  }

  /** It adds no branch but the check's, since V8's time to compile a long function grows with each. */
  #check(kind, { memory, args }) {
    const { ir } = this;
    const [cell, own, stamps] = [this.value(args[0]), ir.read(this.#ownStamp), this.#stamps.get(memory)];
    const hasAnother = (other) => {
      const difference = ir.op(
        "xor",
        own,
        ir.append({ op: "load", type: "int32", memory: stamps[other], args: [cell] }),
      );
      return ir.op("and", ir.op("lt", ir.int(0), difference), ir.op("le", difference, ir.int(SEVERAL)));
    };
    const isRace = RIVALS[kind]
      .filter((rival) => rival in stamps)
      .reduce((found, rival) => ir.op("or", found, hasAnother(rival)), ir.constant("bool", 0n));
    const array = `a shared array of ${memory.length} ${memory.dtype}`;
    const describe = (index) => `A thread's ${kind} races with another thread at index ${index} of ${array}.`;
    const length = ir.op("select", isRace, ir.int(0), ir.int(memory.length));
    ir.append({ op: "check", site: this.#checkSites.push(describe) - 1, args: [cell, length] });

    const stamp = ir.op("select", hasAnother(kind), ir.op("or", own, ir.int(SEVERAL)), own);
    // An atomic keeps the CPU from running the threads as SIMD lanes, which would hide them from each other.
    ir.append({ op: "atomic", operation: "exchange", type: "int32", memory: stamps[kind], args: [cell, stamp] });
  }
}

/** For an observer of the CPU. A kernel without bounds checks has nowhere to report, and stays as it is. */
export function addRaceChecks(kernel, checkSites) {
  const accesses = allStatements(kernel.body).filter(({ memory }) => memory?.space === "shared");
  if (kernel.faults && kernel.groupSize > 1 && accesses.length > 0)
    kernel.body = new RaceChecker(accesses, checkSites).run(kernel.body);
}
