import { Builder } from "../../compiler/builder.js";
import type { KernelIR, Statement, Value } from "../../compiler/ir.js";
import { removeDeadCode } from "../../compiler/passes/dead-code.js";
import { gainsFromInterleaving, Interleaver } from "../../compiler/passes/interleave.js";
import { Rewriter } from "../../compiler/passes/rewriter.js";

/** What one GPU thread does. */
export interface Schedule {
  readonly body: Statement[];
  /** Set if the thread goes on along its row, in steps and up to an end that the prologue must provide. */
  readonly row?: { readonly end: Value; readonly step: Value };
}

/** Whether a kernel is so short that each thread should take several indices of the grid. */
export function walksRows({ groupSize, body }: KernelIR): boolean {
  return groupSize === undefined && gainsFromInterleaving(body);
}

export function scheduleThreads(kernel: KernelIR): Schedule {
  const unfold = (body: readonly Statement[]): Statement[] => removeDeadCode(new Interleaver().rewrite(body));
  if (!walksRows(kernel)) return { body: unfold(kernel.body) };
  const walker = new RowWalker();
  return { body: unfold(walker.wrap(kernel.body)), row: walker };
}

class RowWalker extends Rewriter {
  readonly end = Builder.input();
  readonly step = Builder.input();
  #x: Value = this.ir.builtin("position", 2);

  wrap(body: readonly Statement[]): Statement[] {
    return this.ir.capture(() =>
      this.ir.spread(this.#x, this.end, this.step, (x) => {
        this.#x = x;
        this.body(body);
      }),
    );
  }

  protected override value(value: Value): Value {
    return value.op === "position" && value.axis === 2 ? this.#x : super.value(value);
  }
}
