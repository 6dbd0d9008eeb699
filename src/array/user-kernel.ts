/** The kernels that users write: checked by default, and open to inspection. */
import { listKernel, TARGETS, type Target } from "../backends/listing.js";
import type { Helper } from "../compiler/language.js";
import type { AnyFunction, CompiledKernel } from "../compiler/signature.js";
import { ArgumentError, describeValue } from "../errors.js";
import { type Shape, sizeOf } from "../shape.js";
import { requireBoolean, requireChoice, requireFunction, requireOptions } from "./arguments.js";
import { runAsJavaScript } from "./debug/run.js";
import { type LaunchArguments, MOST_GROUP_THREADS, type Source } from "./kernel.js";
import { Launcher } from "./launch.js";

/** The options of `kernel`. */
export interface KernelOptions<Constants, Helpers> {
  /** Values that are compiled in, as properties of `k`. */
  constants?: Constants;
  /** Functions in the kernel language, as methods of `k`. Each takes `k` as its first parameter. */
  helpers?: Helpers;
  /**
   * Threads per group along the grid's last axes, 256 at most. Groups always run whole, so threads past the grid's end
   * run too. Without it there are no groups, and so no shared arrays or barriers.
   */
  groupSize?: number | readonly number[];
  /** Whether an index outside an array is caught and reported. Default true. */
  checked?: boolean;
}

/** A function that runs on a device, as `kernel()` makes it. */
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

/**
 * Makes a function into a kernel. It is compiled at its first launch for each device, dtype and rank, and that launch
 * throws a `KernelError` for code that the kernel language does not have.
 */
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
