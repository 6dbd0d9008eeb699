import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export type Quietly = <T>(call: () => T) => { result: T; printed: string };

const STANDARD_ERROR = 2;
const aloud: Quietly = (call) => ({ result: call(), printed: "" });

/**
 * Gives a way to make a call while catching what native code writes to standard error, which JavaScript's own streams
 * never see. Where that cannot be arranged, the call is simply made.
 */
export async function captureNativeErrors(): Promise<Quietly> {
  const library = await import("../c-library.js").catch(() => undefined);
  if (!library) return aloud;
  const isWindows = process.platform === "win32";
  const bind = (name: string, ...parameters: string[]): ((...args: unknown[]) => number) =>
    library.fromCLibrary(isWindows ? `_${name}` : name, "int", parameters);
  const [dup, dup2, close] = [bind("dup", "int"), bind("dup2", "int", "int"), bind("close", "int")];
  // Node.js on Windows has a C runtime of its own, whose descriptors mean nothing to Dawn's.
  const open = isWindows
    ? (path: string): number => bind("wopen", "str16", "int")(path, 1)
    : (path: string): number => openSync(path, "w");

  return (call) => {
    let folder: string;
    try {
      folder = mkdtempSync(join(tmpdir(), "voxkiln-"));
    } catch {
      return aloud(call);
    }
    const path = join(folder, "stderr");
    closeSync(openSync(path, "w"));
    const [saved, file] = [dup(STANDARD_ERROR), open(path)];
    try {
      dup2(file, STANDARD_ERROR);
      return { result: call(), printed: readFileSync(path, "utf8") };
    } finally {
      dup2(saved, STANDARD_ERROR);
      close(saved);
      (isWindows ? close : closeSync)(file);
      rmSync(folder, { recursive: true, force: true });
    }
  };
}
