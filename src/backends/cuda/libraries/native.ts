import koffi from "koffi";
import { withoutTf32 } from "./tf32.js";

/** Handles and addresses on the device. */
export const POINTER = "uintptr_t";
/** A typed array for the library to read or fill. */
export const HOST = "void *";
export const INT = "int";
export const LONG = "int64_t";
export const SIZE = "size_t";

export type NativeArgument = number | ArrayBufferView | null;
/** It returns a status, which is 0 for success. */
export type NativeFunction = (...args: NativeArgument[]) => number;
export type Signatures = Readonly<Record<string, readonly string[]>>;

type Module = ReturnType<typeof koffi.load>;

/** A shared library, with those that had to be loaded before it. */
export class NativeLibrary {
  readonly #modules: Module[] = [];
  readonly #functions = new Map<string, NativeFunction>();

  load(path: string, dependencies: readonly string[]): void {
    withoutTf32(() => {
      for (const dependency of dependencies) {
        try {
          this.#modules.unshift(koffi.load(dependency));
        } catch {
          // If the library cannot do without it, its own loading fails and names it.
        }
      }
      this.#modules.unshift(koffi.load(path));
    });
  }

  /** Otherwise the next candidate would be linked to this one's dependencies, which have the same names as its own. */
  unload(): void {
    this.#functions.clear();
    for (const module of this.#modules.splice(0)) module.unload();
  }

  /** It throws if a function is missing. */
  bind(signatures: Signatures): void {
    for (const [name, parameters] of Object.entries(signatures))
      this.#functions.set(name, this.#modules[0].func(name, INT, [...parameters]));
  }

  statusOf(name: string, args: readonly NativeArgument[]): number {
    return withoutTf32(() => (this.#functions.get(name) as NativeFunction)(...args));
  }
}
