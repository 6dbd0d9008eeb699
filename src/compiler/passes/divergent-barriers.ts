import type { Barrier, Statement } from "../ir.js";
import { allStatements } from "../walk.js";
import { VarianceAnalysis } from "./variance.js";

/** The first barrier that only some threads of a group may reach. WGSL refuses such a kernel, and CUDA hangs on it. */
export function findDivergentBarrier(body: readonly Statement[]): Barrier | undefined {
  if (!allStatements(body).some(({ op }) => op === "barrier")) return undefined;
  const variance = new VarianceAnalysis(body, {
    ofInput: ({ op }) => (op === "thread" ? "varying" : "uniform"),
    agreesOn: ({ memory, uniform }) => uniform === true || (memory.space === "global" && !memory.written),
  });
  const divergent = allStatements(body).filter((statement) => variance.diverges(statement));
  return allStatements(divergent).find((statement) => statement.op === "barrier");
}
