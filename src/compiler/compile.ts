import type { DType } from "../dtype.js";
import { KernelError } from "../errors.js";
import { argumentTerms } from "./frontend/arguments.js";
import { load } from "./frontend/arrays.js";
import { callClosure } from "./frontend/calls.js";
import { elementType } from "./frontend/casts.js";
import { adoptAll } from "./frontend/containers.js";
import { standardGlobals } from "./frontend/globals.js";
import { threadObject } from "./frontend/intrinsics.js";
import { type Inference, Lowering } from "./frontend/lowering.js";
import { mathObject } from "./frontend/math.js";
import type { ParsedFunction } from "./frontend/parse.js";
import { ArrayTerm, Closure, type Term } from "./frontend/terms.js";
import type { Memory, Statement } from "./ir.js";
import { nameArguments, nameKernelArguments, requireSource } from "./parameters.js";
import { findCounterRaces } from "./passes/counter-races.js";
import { removeDeadCode } from "./passes/dead-code.js";
import { findDivergentBarrier } from "./passes/divergent-barriers.js";
import { hoistChecks } from "./passes/hoist-checks.js";
import { convertBranchesToSelects } from "./passes/if-conversion.js";
import { structureExits } from "./passes/structure-exits.js";
import type { ArgumentType, CompiledKernel, KernelDefinition, Signature } from "./signature.js";

interface Lowered {
  lowering: Lowering;
  body: Statement[];
  /** By argument position. */
  memories: Map<number, Memory>;
}

type MainCall = (lowering: Lowering, main: Closure, args: Term[]) => void;

/** Turns a kernel's function into optimised IR for one signature. */
export function compileKernel(definition: KernelDefinition, signature: Signature): CompiledKernel {
  const source = requireSource(definition);
  const argumentNames = definition.argumentNames ?? nameKernelArguments(definition, signature.arguments);
  const { lowering, body, memories } = lowerUntilTyped(
    definition,
    signature,
    source,
    argumentNames,
    (lowering, main, args) => callClosure(lowering, main, [lowering.k, ...args], true),
  );
  const writtenArguments = [...memories].filter(([, { written }]) => written).map(([position]) => position);
  linkAliases(signature, memories);

  const structured = structureExits(body);
  const barrier = findDivergentBarrier(structured);
  if (barrier) {
    const problem =
      "Only some threads of a group may reach this barrier. Move it out of the branch, and do not return before it. If all threads agree on the condition, pass it through k.broadcast().";
    throw new KernelError(definition.name, `${problem}\n${lowering.quotes.get(barrier)?.()}`);
  }

  const warnings = findCounterRaces(structured).map((read) => {
    const [argument] = [...memories].find(([, memory]) => memory === read.memory) ?? [];
    const counter = argument === undefined ? "a shared counter" : `\`${argumentNames[argument]}\``;
    return `${definition.name}: ${describeRace(counter)}\n${lowering.quotes.get(read)?.()}`;
  });
  const optimised = removeDeadCode(convertBranchesToSelects(removeDeadCode(structured)));
  const faults =
    lowering.checkSites.length === 0
      ? undefined
      : {
          memory: { space: "global", dtype: "int32", length: 0, written: true } satisfies Memory,
          at: lowering.parameter({ kind: "fault", argument: 0, item: 0, type: "int32" }),
        };
  return {
    ir: {
      name: definition.name,
      groupSize: lowering.groupSize,
      buffers: [...memories.values(), ...(faults ? [faults.memory] : [])],
      parameters: lowering.parameterSources.map(({ type }) => type),
      faults,
      body: faults ? hoistChecks(optimised) : optimised,
    },
    parameterSources: lowering.parameterSources,
    argumentNames,
    bufferArguments: [...memories.keys()],
    writtenArguments,
    checkSites: lowering.checkSites,
    warnings,
  };
}

/** What a function of single elements gives. Each array among its arguments stands for one element, and has no axes. */
export function resultType(
  definition: KernelDefinition,
  types: readonly ArgumentType[],
  takesThread: boolean,
): { dtype: DType; names: string[] } {
  const source = requireSource(definition);
  const signature = { gridRank: 1, arguments: types, checked: false };
  const names = nameArguments(definition, source.node.params.slice(Number(takesThread)), types, "");
  let dtype: DType = "float32";
  lowerUntilTyped(definition, signature, source, names, (lowering, main, args) => {
    const elements = args.map((term, place) =>
      term instanceof ArrayTerm
        ? adoptAll(lowering, load(lowering, term, lowering.ir.int(0)), `element ${place}`)
        : term,
    );
    dtype = elementType(
      lowering,
      callClosure(lowering, main, takesThread ? [lowering.k, ...elements] : elements, false),
    );
  });
  return { dtype, names };
}

function describeRace(counter: string): string {
  const race = `Reading ${counter} apart from the atomic add on it is a race: other threads add in between, so several get the same index and overwrite each other.`;
  return `${race} Use the value that k.atomicAdd returns, or an append list.`;
}

function lowerUntilTyped(
  definition: KernelDefinition,
  signature: Signature,
  source: ParsedFunction,
  names: readonly string[],
  call: MainCall,
): Lowered {
  const inference: Inference = {
    variableTypes: new Map(),
    localsInMemory: new Set(),
    changedItems: new Set(),
    escapingNames: new Set(),
    lastingReads: new Set(),
    blanks: new Map(),
    needsNames: false,
    changed: false,
  };
  for (;;) {
    inference.changed = false;
    try {
      const lowered = lower(new Lowering(definition, signature, inference, source), names, call);
      if (!inference.changed) return lowered;
    } catch (error) {
      // With types still unsettled, the complaint may not hold.
      if (!inference.changed) throw error;
    }
  }
}

function lower(lowering: Lowering, names: readonly string[], call: MainCall): Lowered {
  const { globals, frame } = lowering;
  const free = standardGlobals(lowering);
  for (const [name, term] of Object.entries(free)) globals.define(name, { term });
  lowering.k = threadObject(lowering);

  const memories = new Map<number, Memory>();
  const body = lowering.ir.capture(() => {
    globals.define("Math", { term: mathObject(lowering) });
    const args = argumentTerms(lowering, names, memories);
    call(lowering, new Closure(frame.source, frame.source.node, globals, true), args);
  });
  lowering.aliasing?.check(body);
  return { lowering, body, memories };
}

function linkAliases(signature: Signature, memories: ReadonlyMap<number, Memory>): void {
  const bufferOf = (position: number): number => (signature.arguments[position] as { buffer: number }).buffer;
  const written = new Set([...memories].filter(([, memory]) => memory.written).map(([position]) => bufferOf(position)));
  const positions = [...memories.keys()];
  for (const [position, memory] of memories) {
    memory.written = written.has(bufferOf(position));
    if (bufferOf(position) !== position) memory.sameAs = positions.indexOf(bufferOf(position));
  }
}
