import type { Capabilities, Grid } from "../backends/contract.js";
import { LaunchRecord } from "../backends/launch-record.js";
import { compileKernel } from "../compiler/compile.js";
import type { ArgumentType, CompiledKernel, KernelDefinition, Signature } from "../compiler/signature.js";
import { memoriesOf } from "../compiler/walk.js";
import { itemSize } from "../dtype.js";
import { ArgumentError, describeBytes, describeValue, KernelError } from "../errors.js";
import { MAX_ELEMENTS, padTo3D, type Shape, sizeOf } from "../shape.js";
import { COUNT, isListOf } from "./arguments.js";
import type { Engine } from "./engine.js";
import { argumentTypes, engineOf, haveTypes, requireWritable, scalarFor, toViews } from "./launch-arguments.js";
import type { View } from "./view.js";

export interface LauncherOptions extends Omit<KernelDefinition, "groupShape"> {
  readonly groupShape?: (capabilities: Capabilities) => readonly number[] | undefined;
  readonly checked: Signature["checked"];
  /** What the grid counts in a kernel that has groups. */
  readonly unit: "threads" | "groups";
  /** Whether the races that the compiler notices are printed. */
  readonly warns?: boolean;
}

interface Specialisation {
  readonly engine: Engine;
  readonly gridRank: number;
  readonly types: readonly ArgumentType[];
  readonly compiled: CompiledKernel;
  readonly program: unknown;
  /** What the grid is divided by. */
  readonly unit: Grid;
}

/** A loop's launches tend to take turns among a few signatures. */
const MOST_RECENT = 4;

/** A program that defines kernels as it goes would otherwise fill the device with their code. */
const unreachable = new FinalizationRegistry<Pick<Specialisation, "engine" | "program">>(({ engine, program }) =>
  engine.backend.discard?.(program),
);

export function requireGrid(operation: string, grid: unknown): Shape {
  if (isListOf(grid, COUNT.holds) && grid.length >= 1 && grid.length <= 3 && sizeOf(grid) <= MAX_ELEMENTS) return grid;
  const expected = `a list of one to three lengths, for at most ${MAX_ELEMENTS} threads`;
  throw new ArgumentError(operation, { argument: "grid", expected, received: describeValue(grid) });
}

export function requireGroupsFit(operation: string, groupShape: Shape | undefined, gridRank: number): void {
  if (groupShape && groupShape.length > gridRank) {
    throw new KernelError(operation, `Its groups have ${groupShape.length} axes, but the grid has only ${gridRank}.`);
  }
}

/** Compiles one kernel for each device and signature that it meets, and queues its launches. */
export class Launcher {
  readonly #options: LauncherOptions;
  readonly #cache = new WeakMap<Engine, Map<string, Specialisation>>();
  readonly #recent: Specialisation[] = [];
  readonly #warned = new Set<string>();

  constructor(options: LauncherOptions) {
    this.#options = options;
  }

  launch(shape: Shape, args: readonly unknown[]): void {
    const { name } = this.#options;
    requireGrid(name, shape);
    const values = toViews(name, args);
    const engine = engineOf(name, values);
    if (sizeOf(shape) === 0) return;

    const { compiled, program, unit } = this.#specialise(engine, shape.length, args, values);
    const { ir, bufferArguments, parameterSources } = compiled;
    const views = bufferArguments.map((place) => values[place] as View);
    for (const place of compiled.writtenArguments)
      requireWritable(name, compiled.argumentNames[place], values[place] as View);
    const [z, y, x] = padTo3D(shape, 1);
    const grid: Grid = [Math.ceil(z / unit[0]), Math.ceil(y / unit[1]), Math.ceil(x / unit[2])];
    const record = ir.faults && engine.faults.reserve(compiled);
    const scalars = parameterSources.map((source) => scalarFor(compiled, source, values, record?.at ?? 0));
    const buffers = views.map(({ storage }) => storage.buffer);
    if (record) buffers.push(record.page.buffer);

    if (engine.observer.launching)
      engine.observer.launching(name, () => engine.backend.launch(program, grid, buffers, scalars));
    else engine.backend.launch(program, grid, buffers, scalars);
    engine.faults.passOn(views, (place) => ir.buffers[place].written, record);
  }

  /** The IR that a launch with these arguments would run. */
  lower(shape: Shape, args: readonly unknown[]): CompiledKernel {
    const { name } = this.#options;
    const values = toViews(name, args);
    return this.#lower(engineOf(name, values), requireGrid(name, shape).length, argumentTypes(name, args, values));
  }

  #specialise(engine: Engine, gridRank: number, args: readonly unknown[], values: readonly unknown[]): Specialisation {
    for (const known of this.#recent) {
      if (known.engine === engine && known.gridRank === gridRank && haveTypes(args, values, known.types)) return known;
    }
    const types = argumentTypes(this.#options.name, args, values);
    const key = JSON.stringify([gridRank, types]);
    if (!this.#cache.has(engine)) this.#cache.set(engine, new Map());
    const cache = this.#cache.get(engine) as Map<string, Specialisation>;
    const specialisation = cache.get(key) ?? this.#compile(engine, gridRank, types);
    cache.set(key, specialisation);
    if (!this.#recent.includes(specialisation) && this.#recent.unshift(specialisation) > MOST_RECENT)
      this.#recent.pop();
    return specialisation;
  }

  #lower(engine: Engine, gridRank: number, types: readonly ArgumentType[]): CompiledKernel {
    const { name, checked } = this.#options;
    const groupShape = this.#options.groupShape?.(engine.backend.capabilities);
    requireGroupsFit(name, groupShape, gridRank);
    return compileKernel(
      { ...this.#options, groupShape },
      { gridRank, arguments: types, checked: engine.checksAll || checked },
    );
  }

  #compile(engine: Engine, gridRank: number, types: readonly ArgumentType[]): Specialisation {
    const { backend } = engine;
    const { name, groupShape, unit, warns } = this.#options;
    const compiled = this.#lower(engine, gridRank, types);
    const shared = [...memoriesOf(compiled.ir.body)].filter(({ space }) => space === "shared");
    const sharedBytes = shared.reduce((sum, { length, dtype }) => sum + length * itemSize(dtype), 0);
    if (sharedBytes > backend.capabilities.sharedBytes) {
      const limit = describeBytes(backend.capabilities.sharedBytes);
      throw new KernelError(
        name,
        `Its shared arrays take ${describeBytes(sharedBytes)}, and ${backend.info.id} has ${limit} per group.`,
      );
    }
    if (new LaunchRecord(compiled.ir).byteLength > LaunchRecord.MOST_BYTES) {
      throw new KernelError(name, "It takes too many numbers. Pass long lists as device arrays.");
    }
    if (warns) for (const warning of compiled.warnings) this.#warn(warning);
    engine.observer.compiled?.(compiled.ir, compiled.checkSites);
    const threads = unit === "threads" ? groupShape?.(backend.capabilities) : undefined;
    const program = backend.compile(compiled.ir);
    const specialisation = { engine, gridRank, types, compiled, program, unit: padTo3D(threads ?? [], 1) };
    if (backend.discard) unreachable.register(specialisation, { engine, program });
    return specialisation;
  }

  #warn(warning: string): void {
    if (this.#warned.has(warning)) return;
    this.#warned.add(warning);
    console.warn(`voxkiln: ${warning}`);
  }
}
