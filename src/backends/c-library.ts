/** The system's C library. */
import koffi from "koffi";

export type CFunction = ReturnType<ReturnType<typeof koffi.load>["func"]>;

/** On Linux and macOS the process has it already. On Windows it is the one that native add-ons are linked to. */
export function fromCLibrary(name: string, result: string, parameters: string[]): CFunction {
  return koffi.load(process.platform === "win32" ? "ucrtbase.dll" : null).func(name, result, parameters);
}
