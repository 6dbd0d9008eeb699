import type { Node } from "acorn";
import { type FloatType, partType } from "../../dtype.js";
import { KernelError } from "../../errors.js";
import { Builder } from "../builder.js";
import type { Block, Parameter, ScalarType, Statement } from "../ir.js";
import type { CompiledKernel, KernelDefinition, ParameterSource, Signature } from "../signature.js";
import { Aliasing } from "./aliasing.js";
import type { Access } from "./containers.js";
import { type ParsedFunction, quoteSource } from "./parse.js";
import { Scope } from "./scope.js";
import { type Container, describeTerm, type Fields, type Term, Typed, type Weakness } from "./terms.js";

/** What earlier rounds found out. A kernel is lowered again until a round learns nothing new. */
export interface Inference {
  readonly variableTypes: Map<string, ScalarType | Weakness>;
  readonly localsInMemory: Set<string>;
  /** The items of lists and objects that are assigned to, and so need variables. */
  readonly changedItems: Set<string>;
  /** The names with one assignment that are read where its value is not at hand, and so need variables. */
  readonly escapingNames: Set<string>;
  /** The reads of a list variable whose result is still used after the variable's next assignment. */
  readonly lastingReads: Set<string>;
  /** For a variable that starts without a value and is given no numbers: a term like those that it is given. */
  readonly blanks: Map<string, Term>;
  /** Only errors need the names of terms, so these are noted in an extra round once an error has asked for one. */
  needsNames: boolean;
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
  /** How many calls that chain has. */
  readonly depth: number;
  /** Nothing uses the result, so the ways out need not agree on one. */
  readonly isForEffect: boolean;
  readonly block: Block;
  readonly returns: Outcome[];
  /** The statements around the present one that `break` and `continue` can name, outermost first. */
  readonly targets: JumpTarget[];
}

/** Only loops have a `next`. A spread has no `exit`. */
export interface JumpTarget {
  readonly label?: string;
  readonly exit: Block | undefined;
  readonly next?: Block;
}

export function newFrame(source: ParsedFunction, path: string, depth: number, isForEffect: boolean): Frame {
  return { source, path, depth, isForEffect, block: { op: "block", args: [], body: [] }, returns: [], targets: [] };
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
  /** Undefined in a kernel that changes no list or object, since none of its copies can be told from the original. */
  readonly aliasing: Aliasing | undefined;
  /** The lists and objects that the kernel made itself. */
  readonly containers = new Map<Container, Access>();
  /** Values of variables that JavaScript might still find undefined. */
  readonly maybeUnset = new Set<Term>();
  /** The free names, such as `Math`. */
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
  readonly #mentions: { readonly term: Term; readonly source: ParsedFunction; readonly node: Node }[] = [];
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
    this.frame = newFrame(source, "", 0, true);
    this.node = source.node;
    this.aliasing = inference.changedItems.size > 0 ? new Aliasing(this.ir) : undefined;
  }

  get #blamed(): { readonly source: ParsedFunction; readonly node: Node } {
    return this.standardCall ?? { source: this.frame.source, node: this.node };
  }

  /** Quotes the present place, when called. */
  quoteLater(): () => string {
    const { source, node } = this.#blamed;
    return () => quoteSource(source, node);
  }

  /** Makes errors about the present place, when called. */
  errorLater(): (problem: string) => KernelError {
    const quote = this.quoteLater();
    return (problem) => new KernelError(this.definition.name, `${problem}\n${quote()}`);
  }

  error(problem: string): KernelError {
    return this.errorLater()(problem);
  }

  /** Notes what a name or a member gave, so that an error can name it. */
  mention(node: Node, term: Term): Term {
    if (this.inference.needsNames) this.#mentions.push({ term, source: this.frame.source, node });
    return term;
  }

  /** How the code that an error quotes spells a term, if it has a name there. */
  nameOf(term: Term): string | undefined {
    this.inference.changed ||= !this.inference.needsNames;
    this.inference.needsNames = true;
    const { source, node } = this.#blamed;
    const found = this.#mentions.findLast(
      (mention) =>
        mention.term === term &&
        mention.source === source &&
        mention.node.start >= node.start &&
        mention.node.end <= node.end,
    );
    const text = found && source.text.slice(found.node.start, found.node.end);
    return text && /^.{1,40}$/.test(text) ? `\`${text}\`` : undefined;
  }

  /** Such as "`mean` is a list of 3". */
  identify(term: Term, description = describeTerm(term)): string {
    const name = this.nameOf(term);
    if (name && this.maybeUnset.has(term) && term instanceof Typed && term.value.type === "bool") {
      return `${name} has no value yet. Declare it with one of the shape that it will hold`;
    }
    return `${name && !description.includes(name) && name !== `\`${description}\`` ? name : "this"} is ${description}`;
  }

  /** Identifies a piece of syntax from one round to the next. */
  keyOf(node: Node): string {
    return `${this.frame.path}/${this.frame.source.id}:${node.start}-${node.end}`;
  }

  /** Notes a finding, and asks for another round if it is new. */
  learn(findings: Set<string>, key: string): void {
    if (!findings.has(key)) this.inference.changed = true;
    findings.add(key);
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
