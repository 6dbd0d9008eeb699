import type { Node } from "acorn";
import { type FloatType, partType } from "../../dtype.js";
import { KernelError } from "../../errors.js";
import { Builder } from "../builder.js";
import type { Block, Parameter, ScalarType, Statement } from "../ir.js";
import type { CompiledKernel, KernelDefinition, ParameterSource, Signature } from "../signature.js";
import { type ParsedFunction, quoteSource } from "./parse.js";
import { Scope } from "./scope.js";
import type { Fields, Term, Weakness } from "./terms.js";

/** What earlier rounds found out. A kernel is lowered again until a round learns nothing new. */
export interface Inference {
  readonly variableTypes: Map<string, ScalarType | Weakness>;
  readonly localsInMemory: Set<string>;
  changed: boolean;
}

/** One way through a branch or a function: its result, and the statements to which the result's assignment is added. */
export interface Outcome {
  readonly body: Statement[];
  readonly term: Term;
}

/** The function that is being inlined. */
export interface Frame {
  readonly source: ParsedFunction;
  /** The chain of call sites, which tells the variables of two calls apart. */
  readonly path: string;
  /** What the function sees of the code around it. */
  readonly outside: Scope;
  /** Nothing uses the result, so the ways out need not agree on one. */
  readonly isForEffect: boolean;
  readonly block: Block;
  readonly returns: Outcome[];
  /** Where `break` and `continue` lead. A spread has no `exit`. */
  readonly loops: { readonly exit: Block | undefined; readonly next: Block }[];
}

export function newFrame(call: Pick<Frame, "source" | "path" | "outside" | "isForEffect">): Frame {
  return { ...call, block: { op: "block", args: [], body: [] }, returns: [], loops: [] };
}

/** The state of one round of lowering. */
export class Lowering {
  readonly ir = new Builder();
  readonly parameterSources: ParameterSource[] = [];
  readonly checkSites: CompiledKernel["checkSites"][number][] = [];
  /** The source behind the statements that a later pass may complain of. */
  readonly quotes = new Map<Statement, () => string>();
  /** What `/` and fractions give: float64 only in a kernel that is handed float64 arrays. */
  readonly float: FloatType;
  readonly groupSize: number | undefined;
  /** `Math`, `Infinity` and `NaN`. */
  readonly globals = new Scope();
  /** The kernel's first parameter. */
  k: Term;
  /** The members of `k` that the compiler itself provides. */
  intrinsics: Fields["entries"] = {};
  /** While a standard function is inlined: the call of it, which is what its errors point at. */
  standardCall: { readonly source: ParsedFunction; readonly node: Node } | undefined;
  scope = this.globals;
  frame: Frame;
  /** The syntax that an error would point at. */
  node: Node;
  readonly #parameters = new Map<string, Parameter>();

  constructor(
    readonly definition: KernelDefinition,
    readonly signature: Signature,
    readonly inference: Inference,
    source: ParsedFunction,
  ) {
    const hasFloat64 = signature.arguments.some((type) => type.kind === "array" && partType(type.dtype) === "float64");
    this.float = hasFloat64 ? "float64" : "float32";
    this.groupSize = definition.groupShape?.reduce((size, length) => size * length, 1);
    this.frame = newFrame({ source, path: "", outside: this.globals, isForEffect: true });
    this.node = source.node;
  }

  /** Quotes the present place, when called. */
  quoteLater(): () => string {
    const { source, node } = this.standardCall ?? { source: this.frame.source, node: this.node };
    return () => quoteSource(source, node);
  }

  error(problem: string): KernelError {
    return new KernelError(this.definition.name, `${problem}\n${this.quoteLater()()}`);
  }

  keyOf(node: Node): string {
    return `${this.frame.path}/${node.start}`;
  }

  inScope<T>(work: () => T): T {
    const outer = this.scope;
    this.scope = new Scope(outer);
    const result = work();
    this.scope = outer;
    return result;
  }

  parameter(source: ParameterSource): Parameter {
    const key = `${source.kind} ${source.argument} ${source.item} ${source.type}`;
    if (!this.#parameters.has(key)) {
      const slot = this.parameterSources.push(source) - 1;
      this.#parameters.set(key, { op: "parameter", type: source.type, args: [], slot });
    }
    return this.#parameters.get(key) as Parameter;
  }
}
