import type { Capabilities } from "../backends/contract.js";
import { listKernel, TARGETS, type Target } from "../backends/listing.js";
import type { Append, Helper, In, ThreadWith } from "../compiler/language.js";
import type { AnyFunction, CompiledKernel } from "../compiler/signature.js";
import { ArgumentError, describeValue } from "../errors.js";
import { type Shape, sizeOf } from "../shape.js";
import type { AppendList } from "./append-list.js";
import { requireBoolean, requireChoice, requireFunction, requireOptions } from "./arguments.js";
import { runAsJavaScript } from "./debug/run.js";
import { Launcher } from "./launch.js";
import type { NDArray } from "./ndarray.js";
import type { View } from "./view.js";

/** What a launch passes for each of a kernel's parameters. */
export type LaunchArguments<Parameters extends readonly unknown[]> = {
  [Place in keyof Parameters]: LaunchArgument<Parameters[Place]>;
};

type LaunchArgument<Parameter> = unknown extends Parameter
  ? unknown
  : Parameter extends In<infer D, infer _Rank>
    ? NDArray<D>
    : Parameter extends Append<infer D>
      ? AppendList<D>
      : Parameter extends number
        ? number | bigint
        : Parameter;

/** The library's own kernels also take views. */
export type LibraryArguments<Parameters extends readonly unknown[]> = {
  [Place in keyof Parameters]:
    | LaunchArgument<Parameters[Place]>
    | (Parameters[Place] extends In<infer D, infer _Rank> ? View<D> : never);
};

export interface KernelOptions<Constants, Helpers> {
  /** Values that are compiled in, as properties of `k`. */
  constants?: Constants;
  /** Functions in the kernel language, as methods of `k`. Each takes `k` as its first parameter. */
  helpers?: Helpers;
  /** Threads per group along the grid's last axes. Groups always run whole, so threads past the grid's end run too. */
  groupSize?: number | readonly number[];
  /** Whether an index outside an array is caught and reported. Default true. */
  checked?: boolean;
}

export interface Kernel<Parameters extends readonly unknown[] = unknown[]> {
  /** Queues one thread for each index of `grid`, which has one to three axes, on the device of the array arguments. */
  launch(grid: Shape, ...args: LaunchArguments<Parameters>): void;
  /**
   * Does what `launch` does, but as plain JavaScript on copies of the arrays, one thread after another, so that
   * breakpoints and `console.log` work. A kernel with a barrier is refused.
   */
  debug(grid: Shape, ...args: LaunchArguments<Parameters>): Promise<void>;
  /** The code that this launch becomes, as PTX, WGSL or WebAssembly text. The target's device need not be present. */
  code(target: Target, grid: Shape, ...args: LaunchArguments<Parameters>): Promise<string>;
}

type Source<Constants, Helpers, Parameters extends unknown[]> = (
  k: ThreadWith<Constants, Helpers>,
  ...args: Parameters
) => void;

/** WebGPU guarantees no more. */
const MOST_GROUP_THREADS = 256;

/** Makes a function into a kernel. It is compiled at its first launch for each device, dtype and rank. */
export function kernel<
  Parameters extends unknown[],
  const Constants extends object = object,
  Helpers extends Record<string, Helper> = Record<never, never>,
>(source: Source<Constants, Helpers, Parameters>, options: KernelOptions<Constants, Helpers> = {}): Kernel<Parameters> {
  requireFunction("kernel", "source", source);
  requireOptions("kernel", options, ["constants", "helpers", "groupSize", "checked"]);
  const checked = requireBoolean("kernel", "checked", options.checked ?? true);
  const groupShape = options.groupSize === undefined ? undefined : [options.groupSize].flat();
  if (
    groupShape &&
    !(
      groupShape.length <= 3 &&
      groupShape.every((length) => Number.isInteger(length) && length > 0) &&
      sizeOf(groupShape) <= MOST_GROUP_THREADS
    )
  ) {
    const expected = `up to three whole numbers that make 1 to ${MOST_GROUP_THREADS} threads`;
    throw new ArgumentError("kernel", { argument: "groupSize", expected, received: describeValue(options.groupSize) });
  }
  const members = requireMembers("kernel", options);
  const definition = { name: source.name || "kernel", source: source as AnyFunction, members, groupShape };
  const launcher = new Launcher({ ...definition, groupShape: () => groupShape, checked, unit: "threads", warns: true });
  return {
    launch: (grid, ...args) => launcher.launch(grid, args),
    debug: (grid, ...args) => runAsJavaScript(definition, grid, args),
    code: async (target, grid, ...args) => listCode(target, launcher.lower(grid, args)),
  };
}

/** The constants and helpers among a function's options, as it finds them on `k`. */
export function requireMembers(
  operation: string,
  options: { constants?: object; helpers?: object },
): Record<string, unknown> {
  for (const argument of ["constants", "helpers"] as const) {
    const value = options[argument] ?? {};
    if (typeof value === "object" && !Array.isArray(value)) continue;
    throw new ArgumentError(operation, { argument, expected: "an object", received: describeValue(value) });
  }
  return { ...options.constants, ...options.helpers };
}

export function listCode(target: Target, { ir }: CompiledKernel): Promise<string> {
  return listKernel(requireChoice("code", "target", target, Object.keys(TARGETS) as Target[]), ir);
}

/** A group of 256 threads in the GPU shape, and a single thread in the CPU shape. */
export function deviceGroup({ wideGroups }: Capabilities): number {
  return wideGroups ? MOST_GROUP_THREADS : 1;
}

interface LibraryOptions<Constants, Helpers> {
  constants?: Constants;
  helpers?: Helpers;
  groupSize?: number | typeof deviceGroup;
}

export interface Launchable<Parameters extends readonly unknown[]> {
  launch(grid: Shape, ...args: LibraryArguments<Parameters>): void;
}

/** One of the library's own kernels. It is unchecked, and with a group size its grid counts groups, not threads. */
export interface LibraryKernel<Parameters extends readonly unknown[], Constants = object>
  extends Launchable<Parameters> {
  /** The same kernel with some constants changed. */
  with(constants: Partial<Constants>): Launchable<Parameters>;
}

export function libraryKernel<
  Parameters extends unknown[],
  Constants extends object = object,
  Helpers extends Record<string, Helper> = Record<never, never>,
>(
  source: Source<Constants, Helpers, Parameters>,
  { constants, helpers, groupSize }: LibraryOptions<Constants, Helpers> = {},
): LibraryKernel<Parameters, Constants> {
  const groupShape = (capabilities: Capabilities): number[] | undefined =>
    groupSize === undefined ? undefined : [typeof groupSize === "number" ? groupSize : groupSize(capabilities)];
  const variants = new Map<string, Launchable<Parameters>>();
  const variant = (changed: Partial<Constants>): Launchable<Parameters> => {
    const key = JSON.stringify(changed);
    if (!variants.has(key)) {
      const launcher = new Launcher({
        name: source.name || "kernel",
        source: source as AnyFunction,
        members: { ...constants, ...changed, ...helpers },
        groupShape,
        checked: false,
        unit: "groups",
      });
      variants.set(key, { launch: (grid, ...args) => launcher.launch(grid, args) });
    }
    return variants.get(key) as Launchable<Parameters>;
  };
  // Nothing is built yet, since kernels are defined while the modules that launch them may still be loading.
  let plain: Launchable<Parameters> | undefined;
  const launch: Launchable<Parameters>["launch"] = (grid, ...args) => {
    plain ??= variant({});
    plain.launch(grid, ...args);
  };
  return { launch, with: variant };
}
