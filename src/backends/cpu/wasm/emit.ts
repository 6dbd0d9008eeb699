import { Builder } from "../../../compiler/builder.js";
import type { KernelIR, Statement, Value } from "../../../compiler/ir.js";
import { removeDeadCode } from "../../../compiler/passes/dead-code.js";
import { Rewriter } from "../../../compiler/passes/rewriter.js";
import { serialiseGroups } from "../../../compiler/passes/serialise-groups.js";
import { memoriesOf } from "../../../compiler/walk.js";
import { BEGIN, END, Frame } from "./frame.js";
import { emitScalar } from "./scalar.js";

export interface WasmKernel {
  /** A module that exports `run(scratch, begin, end)`, which runs that range of the grid's flat positions. */
  readonly bytes: Uint8Array;
  /** What each thread needs at `scratch`. */
  readonly scratchBytes: number;
}

export function emitWasm(kernel: KernelIR): WasmKernel {
  const { code, scratchBytes } = assemble(kernel);
  return { bytes: code.finish(kernel.name), scratchBytes };
}

export function assemble(kernel: KernelIR): Frame {
  const { groupSize = 1 } = kernel;
  const frame = new Frame(kernel);
  const walker = new GridWalker();
  frame.code.get(BEGIN).set(frame.local(walker.begin)).get(END).set(frame.local(walker.end));
  emitScalar(frame, removeDeadCode(walker.wrap(groupSize > 1 ? serialiseGroups(kernel.body, groupSize) : kernel.body)));
  return frame;
}

/** Wraps a kernel's body in loops over a range of the grid, row by row, with a spread along each row. */
class GridWalker extends Rewriter {
  readonly begin = Builder.input();
  readonly end = Builder.input();
  #position: Value[] = [];

  wrap(body: readonly Statement[]): Statement[] {
    const { ir } = this;
    const [height, width] = [ir.builtin("extent", 1), ir.builtin("extent", 2)];
    return ir.capture(() => {
      const firstRow = ir.op("div", this.begin, width);
      const lastRow = ir.op("div", ir.op("sub", this.end, ir.int(1)), width);
      ir.count(firstRow, ir.op("add", lastRow, ir.int(1)), ir.int(1), (row) => {
        const rowStart = ir.op("mul", row, width);
        const z = ir.op("div", row, height);
        const y = ir.op("sub", row, ir.op("mul", z, height));
        const from = ir.op("max", ir.op("sub", this.begin, rowStart), ir.int(0));
        const to = ir.op("min", ir.op("sub", this.end, rowStart), width);
        const visit = (x: Value): void => {
          this.#position = [z, y, x];
          this.body(body);
        };
        // Neighbouring groups cannot be lanes, since they take turns with the shared memory.
        if ([...memoriesOf(body)].some(({ space }) => space === "shared")) ir.count(from, to, ir.int(1), visit);
        else ir.spread(from, to, ir.int(1), visit);
      });
    });
  }

  protected override value(value: Value): Value {
    return value.op === "position" ? this.#position[value.axis] : super.value(value);
  }
}
