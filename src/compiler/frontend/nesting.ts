import { Builder } from "../builder.js";
import type { Block, Statement, Value } from "../ir.js";

/** One run of statements in the IR. What is computed in it is at hand for as long as it is open. */
export interface Nest {
  isOpen: boolean;
}

/** A builder that knows where it is writing. */
export class NestingBuilder extends Builder {
  nest: Nest = { isOpen: true };
  /** How many loops lie around the present statement. Unrolled ones do not count. */
  loopDepth = 0;

  override capture(write: () => void): Statement[] {
    const outer = this.nest;
    this.nest = { isOpen: true };
    const body = super.capture(write);
    this.nest.isOpen = false;
    this.nest = outer;
    return body;
  }

  override block(op: Block["op"], write: (block: Block) => void): void {
    const loops = op === "loop" ? 1 : 0;
    this.loopDepth += loops;
    super.block(op, write);
    this.loopDepth -= loops;
  }

  override spread(begin: Value, end: Value, step: Value, write: (index: Value) => void): void {
    this.loopDepth++;
    super.spread(begin, end, step, write);
    this.loopDepth--;
  }
}
