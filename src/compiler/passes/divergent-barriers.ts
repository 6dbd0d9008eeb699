import type { Barrier, Statement } from "../ir.js";
import { allStatements, hasOp } from "../walk.js";
import { VarianceAnalysis } from "./variance.js";

/** The statements that the threads of a group do not all run alike: some skip them, or have other operands. */
export function divergentStatements(body: readonly Statement[]): Set<Statement> {
  const variance = new VarianceAnalysis(body, {
    ofInput: ({ op }) => (op === "thread" ? "varying" : "uniform"),
    agreesOn: ({ memory, uniform }) => uniform === true || (memory.space === "global" && !memory.written),
  });
  const differs = (statement: Statement): boolean =>
    variance.diverges(statement) || statement.args.some((value) => variance.of(value) !== "uniform");
  return new Set(allStatements(allStatements(body).filter(differs)));
}

/** The first barrier that only some threads of a group may reach. WGSL refuses such a kernel, and CUDA hangs on it. */
export function findDivergentBarrier(body: readonly Statement[]): Barrier | undefined {
  if (!hasOp(body, "barrier")) return undefined;
  return [...divergentStatements(body)].find((statement) => statement.op === "barrier");
}
