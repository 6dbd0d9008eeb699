import type { Capabilities, Grid } from "../backends/contract.js";
import { LaunchRecord } from "../backends/launch-record.js";
import { compileKernel } from "../compiler/compile.js";
import type { AnyFunction, ArgumentType, CompiledKernel, ParameterSource } from "../compiler/signature.js";
import { memoriesOf } from "../compiler/walk.js";
import { integerRange, isFloat, itemSize } from "../dtype.js";
import { ArgumentError, describeBytes, describeValue, KernelError } from "../errors.js";
import { MAX_ELEMENTS, padTo3D, type Shape, sizeOf } from "../shape.js";
import { ANY_NUMBER, COUNT, isListOf } from "./arguments.js";
import type { Engine, Storage } from "./engine.js";
import { type FaultRecord, isCleared, type Suspicion } from "./faults.js";
import { NDArray } from "./ndarray.js";

interface Specialisation {
  readonly compiled: CompiledKernel;
  readonly program: unknown;
  readonly groupShape: Grid;
}

/** Compiles one kernel for each device and signature that it meets, and queues its launches. */
export class Launcher {
  readonly #name: string;
  readonly #source: AnyFunction;
  readonly #members: Record<string, unknown>;
  readonly #groupShape: (capabilities: Capabilities) => readonly number[] | undefined;
  readonly #checked: boolean;
  readonly #cache = new WeakMap<Engine, Map<string, Specialisation>>();
  #latest: { engine: Engine; gridRank: number; types: ArgumentType[]; specialisation: Specialisation } | undefined;

  constructor(
    source: AnyFunction,
    members: Record<string, unknown>,
    groupShape: (capabilities: Capabilities) => readonly number[] | undefined,
    checked: boolean,
  ) {
    this.#name = source.name || "kernel";
    this.#source = source;
    this.#members = members;
    this.#groupShape = groupShape;
    this.#checked = checked;
  }

  launch(shape: Shape, args: readonly unknown[], unit: "threads" | "groups"): void {
    const name = this.#name;
    const isGrid = isListOf(shape, COUNT.holds) && shape.length >= 1 && shape.length <= 3;
    if (!isGrid || sizeOf(shape) > MAX_ELEMENTS) {
      const expected = `a list of one to three lengths, for at most ${MAX_ELEMENTS} threads`;
      throw new ArgumentError(name, { argument: "grid", expected, received: describeValue(shape) });
    }
    const storages = args.map((argument, place) =>
      argument instanceof NDArray ? argument.storageFor(name, `argument ${place + 1}`) : undefined,
    );
    const engine = this.#engineOf(storages);
    if (sizeOf(shape) === 0) return;

    const { compiled, program, groupShape } = this.#specialise(engine, shape.length, args, storages);
    const padded = padTo3D(shape, 1);
    const grid =
      unit === "groups"
        ? padded
        : (padded.map((length, axis) => Math.ceil(length / groupShape[axis])) as unknown as Grid);
    const record = compiled.ir.faults && engine.faults.reserve(compiled);
    const scalars = compiled.parameterSources.map((source) => scalarFor(compiled, source, args, record));
    const used = compiled.bufferArguments.map((place) => storages[place] as Storage);
    const buffers = used.map(({ buffer }) => buffer);
    if (record) buffers.push(record.page.buffer);

    const launch = (): void => engine.backend.launch(program, grid, buffers, scalars);
    if (engine.observer.launching) engine.observer.launching(name, launch);
    else launch();
    passOnSuspicion(compiled, used, record);
  }

  #engineOf(storages: readonly (Storage | undefined)[]): Engine {
    const engine = storages.find((storage) => storage)?.engine;
    if (!engine)
      throw new KernelError(this.#name, "A launch needs at least one device array, which tells it where to run.");
    const stray = storages.findIndex((storage) => storage && storage.engine !== engine);
    if (stray >= 0)
      throw onAnotherDevice(this.#name, `argument ${stray + 1}`, engine, (storages[stray] as Storage).engine);
    return engine;
  }

  #specialise(
    engine: Engine,
    gridRank: number,
    args: readonly unknown[],
    storages: readonly (Storage | undefined)[],
  ): Specialisation {
    // Most launches repeat the one before, which is quicker to see than a key is to build.
    const latest = this.#latest;
    const isRepeat = latest?.engine === engine && latest.gridRank === gridRank && latest.types.length === args.length;
    if (isRepeat && latest.types.every((type, place) => hasType(args[place], type, storages, place)))
      return latest.specialisation;

    const types = args.map((argument, place) => this.#typeOf(argument, place, storages));
    const key = JSON.stringify([gridRank, types]);
    if (!this.#cache.has(engine)) this.#cache.set(engine, new Map());
    const cache = this.#cache.get(engine) as Map<string, Specialisation>;
    if (!cache.has(key)) cache.set(key, this.#compile(engine, gridRank, types));
    this.#latest = { engine, gridRank, types, specialisation: cache.get(key) as Specialisation };
    return this.#latest.specialisation;
  }

  #typeOf(argument: unknown, place: number, storages: readonly (Storage | undefined)[]): ArgumentType {
    if (argument instanceof NDArray)
      return {
        kind: "array",
        dtype: argument.dtype,
        rank: argument.ndim,
        layout: "plain",
        buffer: storages.indexOf(storages[place]),
      };
    if (typeof argument === "number" || typeof argument === "bigint") return { kind: "number" };
    if (typeof argument === "boolean") return { kind: "boolean" };
    if (isListOf(argument, ANY_NUMBER.holds)) return { kind: "numbers", length: argument.length };
    throw new ArgumentError(this.#name, {
      argument: `argument ${place + 1}`,
      expected: "a device array, a number, a boolean or a short list of numbers",
      received: describeValue(argument),
      remedy: "Copy host data to the device with device.array().",
    });
  }

  #compile(engine: Engine, gridRank: number, types: readonly ArgumentType[]): Specialisation {
    const { backend } = engine;
    const name = this.#name;
    const groupShape = this.#groupShape(backend.capabilities);
    if (groupShape && groupShape.length > gridRank) {
      throw new KernelError(name, `Its groups have ${groupShape.length} axes, but the grid has only ${gridRank}.`);
    }
    const definition = { name, source: this.#source, members: this.#members, groupShape };
    const compiled = compileKernel(definition, {
      gridRank,
      arguments: types,
      checked: this.#checked || engine.checksAll,
    });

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
    engine.observer.compiled?.(compiled.ir);
    return { compiled, program: backend.compile(compiled.ir), groupShape: padTo3D(groupShape ?? [], 1) };
  }
}

function hasType(
  argument: unknown,
  type: ArgumentType,
  storages: readonly (Storage | undefined)[],
  place: number,
): boolean {
  if (type.kind === "numbers") return isListOf(argument, ANY_NUMBER.holds) && argument.length === type.length;
  if (type.kind !== "array") return typeof argument === type.kind;
  return (
    argument instanceof NDArray &&
    argument.dtype === type.dtype &&
    argument.ndim === type.rank &&
    storages.indexOf(storages[place]) === type.buffer
  );
}

export function onAnotherDevice(operation: string, argument: string, expected: Engine, actual: Engine): ArgumentError {
  const [here, there] = [expected, actual].map(({ backend: { info } }) => `${info.id} (${info.details})`);
  return new ArgumentError(operation, {
    argument,
    expected: `on the same device as the other arrays, ${here}`,
    received: `on ${there}`,
    remedy: "Copy it over with device.array(await a.read(), { shape: a.shape, dtype: a.dtype }).",
  });
}

function scalarFor(
  kernel: CompiledKernel,
  { kind, argument, item, type }: ParameterSource,
  args: readonly unknown[],
  record: FaultRecord | undefined,
): number | bigint {
  if (kind === "fault") return (record as FaultRecord).at;
  if (kind === "shape") return (args[argument] as NDArray).shape[item];
  if (kind === "length") return (args[argument] as NDArray).size;
  const value = (kind === "item" ? (args[argument] as number[])[item] : args[argument]) as number | bigint | boolean;
  if (typeof value === "boolean") return Number(value);
  if (isFloat(type) || (typeof value === "number" && value >= 0 && (value | 0) === value)) return value;
  const [least, greatest] = integerRange(type);
  if ((typeof value === "bigint" || Number.isInteger(value)) && value >= least && value <= greatest) return value;
  throw new ArgumentError(kernel.ir.name, {
    argument: kernel.argumentNames[argument],
    expected: `a whole number that fits ${type}, since it meets an index or an element of that type`,
    received: String(value),
    remedy: "To use it as a float, wrap it in k.float32() in the kernel.",
  });
}

/** What a launch writes is as doubtful as its own checks and all that it was given. */
function passOnSuspicion({ ir }: CompiledKernel, storages: readonly Storage[], record: FaultRecord | undefined): void {
  const causes: Suspicion[] = [];
  for (const [place, { suspicion }] of storages.entries()) {
    // Writing to an array again after its fault was reported is a second try, which starts clean.
    const isRetry = suspicion?.isReported && ir.buffers[place].written;
    if (suspicion && !isCleared(suspicion) && !isRetry && !causes.includes(suspicion)) causes.push(suspicion);
  }
  const suspicion = record || causes.length > 1 ? { record, causes } : causes[0];
  for (const [place, storage] of storages.entries()) if (ir.buffers[place].written) storage.suspicion = suspicion;
}
