import { KernelError } from "../errors.js";
import { argumentTerms } from "./frontend/arguments.js";
import { threadObject } from "./frontend/intrinsics.js";
import { type Inference, Lowering } from "./frontend/lowering.js";
import { mathObject } from "./frontend/math.js";
import { type ParsedFunction, parseFunction } from "./frontend/parse.js";
import { callClosure } from "./frontend/statements.js";
import { Closure } from "./frontend/terms.js";
import type { Memory, Statement } from "./ir.js";
import { findCounterRaces } from "./passes/counter-races.js";
import { removeDeadCode } from "./passes/dead-code.js";
import { findDivergentBarrier } from "./passes/divergent-barriers.js";
import { convertBranchesToSelects } from "./passes/if-conversion.js";
import { structureExits } from "./passes/structure-exits.js";
import type { CompiledKernel, KernelDefinition, Signature } from "./signature.js";

interface Lowered {
  lowering: Lowering;
  body: Statement[];
  /** By argument position. */
  memories: Map<number, Memory>;
}

/** Turns a kernel's function into optimised IR for one signature. */
export function compileKernel(definition: KernelDefinition, signature: Signature): CompiledKernel {
  const source = parseFunction(definition.source);
  if (!source)
    throw new KernelError(
      definition.name,
      "It has no source text. Pass a plain function, not a bound or built-in one.",
    );
  const argumentNames = definition.argumentNames ?? nameArguments(definition, source, signature);
  const { lowering, body, memories } = lowerUntilTyped(definition, signature, source, argumentNames);
  const writtenArguments = [...memories].filter(([, { written }]) => written).map(([position]) => position);
  linkAliases(signature, memories);

  const structured = structureExits(body);
  const barrier = findDivergentBarrier(structured);
  if (barrier) {
    const problem =
      "Only some threads of a group may reach this barrier. Move it out of the branch, and do not return before it.";
    throw new KernelError(definition.name, `${problem}\n${lowering.quotes.get(barrier)?.()}`);
  }

  const warnings = findCounterRaces(structured).map((load) => {
    const [argument] = [...memories].find(([, memory]) => memory === load.memory) ?? [];
    const counter = argument === undefined ? "a shared counter" : `\`${argumentNames[argument]}\``;
    return `${definition.name}: ${describeRace(counter)}\n${lowering.quotes.get(load)?.()}`;
  });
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
      body: removeDeadCode(convertBranchesToSelects(removeDeadCode(structured))),
    },
    parameterSources: lowering.parameterSources,
    argumentNames,
    bufferArguments: [...memories.keys()],
    writtenArguments,
    checkSites: lowering.checkSites,
    warnings,
  };
}

function describeRace(counter: string): string {
  const race = `Reading ${counter} apart from the atomic add on it is a race: other threads add in between, so several get the same index and overwrite each other.`;
  return `${race} Use the value that k.atomicAdd returns, or an append list.`;
}

function nameArguments({ name }: KernelDefinition, { node }: ParsedFunction, signature: Signature): string[] {
  const parameters = node.params.slice(1);
  const names = parameters.map((parameter, place) =>
    parameter.type === "Identifier" ? parameter.name : `argument ${place + 1}`,
  );
  const given = signature.arguments.length - signature.arguments.filter((type) => "counter" in type).length;
  const needed = parameters.findLastIndex(({ type }) => type !== "AssignmentPattern" && type !== "RestElement") + 1;
  // Extra arguments are allowed, since minifiers drop unused parameters.
  if (given < needed) {
    throw new KernelError(
      name,
      `It takes ${needed} arguments after the grid (${names.join(", ")}), but was given ${given}.`,
    );
  }
  return signature.arguments.map((_, place) => names[place] ?? `argument ${place + 1}`);
}

function lowerUntilTyped(
  definition: KernelDefinition,
  signature: Signature,
  source: ParsedFunction,
  names: readonly string[],
): Lowered {
  const inference: Inference = { variableTypes: new Map(), localsInMemory: new Set(), changed: false };
  for (;;) {
    inference.changed = false;
    try {
      const lowered = lower(new Lowering(definition, signature, inference, source), names);
      if (!inference.changed) return lowered;
    } catch (error) {
      // With types still unsettled, the complaint may not hold.
      if (!inference.changed) throw error;
    }
  }
}

function lower(lowering: Lowering, names: readonly string[]): Lowered {
  const { globals, frame } = lowering;
  const free = { Infinity: Infinity, NaN: Number.NaN, undefined: undefined };
  for (const [name, term] of Object.entries(free)) globals.define(name, { term });
  lowering.k = threadObject(lowering);

  const memories = new Map<number, Memory>();
  const body = lowering.ir.capture(() => {
    globals.define("Math", { term: mathObject(lowering) });
    const args = argumentTerms(lowering, names, memories);
    callClosure(lowering, new Closure(frame.source, frame.source.node, globals, true), [lowering.k, ...args], true);
  });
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
