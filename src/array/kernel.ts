/** The library's own kernels, and the types that they share with those of users. */
import type { Capabilities } from "../backends/contract.js";
import type { Append, Helper, In, ThreadWith } from "../compiler/language.js";
import type { AnyFunction } from "../compiler/signature.js";
import type { Shape } from "../shape.js";
import type { AppendList } from "./append-list.js";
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

export type Source<Constants, Helpers, Parameters extends unknown[]> = (
  k: ThreadWith<Constants, Helpers>,
  ...args: Parameters
) => void;

/** WebGPU guarantees no more. */
export const MOST_GROUP_THREADS = 256;

/** Which of an operation's two schedules a device takes. */
export type KernelShape = "gpu" | "cpu";

export function kernelShape({ wideGroups }: Capabilities): KernelShape {
  return wideGroups ? "gpu" : "cpu";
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
