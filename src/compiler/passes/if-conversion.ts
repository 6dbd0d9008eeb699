import type { If, Statement, Value } from "../ir.js";
import { contains, isInstruction, surroundingsOf } from "../walk.js";
import { Rewriter } from "./rewriter.js";
import { VarianceAnalysis } from "./variance.js";

/** Statements that are worth running needlessly to save a branch on which threads disagree, or agree. */
const DIVERGENT_BUDGET = 48;
const UNIFORM_BUDGET = 6;

const TOO_COSTLY_OR_VISIBLE = new Set<Statement["op"]>(["load", "atomic", "div", "rem", "sqrt"]);
const BOOKKEEPING = new Set<Statement["op"]>(["declare", "assign", "if"]);

/** Replaces short branches that touch no memory by selects. */
export function convertBranchesToSelects(body: readonly Statement[]): Statement[] {
  return new IfConverter(body).rewrite(body);
}

class IfConverter extends Rewriter {
  readonly #kernel: readonly Statement[];
  #variance: VarianceAnalysis | undefined;

  constructor(kernel: readonly Statement[]) {
    super();
    this.#kernel = kernel;
  }

  protected override statement(statement: Statement): void {
    if (statement.op === "if" && this.#isConvertible(statement)) this.#convert(statement);
    else super.statement(statement);
  }

  #isConvertible(branch: If): boolean {
    let size = 0;
    const prevents = (nested: Statement): boolean =>
      nested !== branch &&
      (++size > DIVERGENT_BUDGET ||
        (isInstruction(nested) ? TOO_COSTLY_OR_VISIBLE.has(nested.op) : !BOOKKEEPING.has(nested.op)));
    return !contains(branch, prevents) && (size <= UNIFORM_BUDGET || this.#diverges(branch));
  }

  /** Most kernels have no branch whose fate depends on this, and are spared the analysis. */
  #diverges(branch: If): boolean {
    this.#variance ??= new VarianceAnalysis(this.#kernel, {
      ofInput: ({ op }) => (op === "position" || op === "thread" || op === "input" ? "varying" : "uniform"),
      agreesOn: () => true,
    });
    return this.#variance.diverges(branch);
  }

  #convert(branch: If): void {
    const { ir } = this;
    const variables = [...surroundingsOf([branch]).assigned];
    const before = variables.map((variable) => ir.read(variable));
    const outcome = (body: readonly Statement[]): Value[] => {
      for (const [place, variable] of variables.entries()) ir.assign(variable, before[place]);
      for (const nested of body) {
        if (nested.op === "if") this.#convert(nested);
        else super.statement(nested);
      }
      return variables.map((variable) => ir.read(variable));
    };
    const whenTrue = outcome(branch.whenTrue);
    const whenFalse = outcome(branch.whenFalse);
    for (const [place, variable] of variables.entries()) {
      ir.assign(variable, ir.op("select", this.value(branch.args[0]), whenTrue[place], whenFalse[place]));
    }
  }
}
