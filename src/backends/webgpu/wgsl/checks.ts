import type { Block, Check, Statement } from "../../../compiler/ir.js";
import { divergentStatements } from "../../../compiler/passes/divergent-barriers.js";
import { hasOp } from "../../../compiler/walk.js";
import type { WordArray } from "./arrays.js";

/**
 * Bounds checks. A thread that fails one ends, unless the kernel has a barrier, before which it may not. It then goes
 * on with its indices clamped, and leaves the loops that it can, since on made-up data they might never end.
 */
export class Checks {
  readonly #goesOn: boolean;
  readonly #divergent: ReadonlySet<Statement>;

  constructor(body: readonly Statement[]) {
    this.#goesOn = hasOp(body, "check") && hasOp(body, "barrier");
    this.#divergent = this.#goesOn ? divergentStatements(body) : new Set();
  }

  /** A flag that differs between threads must not steer a loop that may decide who reaches a barrier. */
  get declarations(): string[] {
    return this.#goesOn ? ["var threadFailed = false; var groupFailed = false;"] : [];
  }

  /** `at` is where the fault record starts. */
  check(check: Check, [index, length]: readonly string[], at: string): string {
    const words = [`${check.site + 1}i`, index, length].map(
      (word, place) => `atomicStore(&faults[${at} + ${place}], ${word});`,
    );
    // The padding word picks the one thread that fills in the record.
    const report = `if (atomicExchange(&faults[${at} + 3], 1i) == 0i) { ${words.join(" ")} }`;
    const goOn = `threadFailed = true;${this.#divergent.has(check) ? "" : " groupFailed = true;"}`;
    return `if (u32(${index}) >= u32(${length})) { ${report} ${this.#goesOn ? goOn : "return;"} }`;
  }

  /** What goes at the top of a block. */
  escape(block: Block): string[] {
    if (!this.#goesOn || block.op !== "loop") return [];
    return [`if (${this.#divergent.has(block) ? "threadFailed" : "groupFailed"}) { break; }`];
  }

  confine(array: WordArray | undefined, index: string): string {
    return array && this.#goesOn ? `i32(min(u32(${index}), ${array.length} - 1u))` : index;
  }
}
