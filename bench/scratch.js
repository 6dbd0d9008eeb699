import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let root;

/** A new temporary folder, which is removed when the process ends. */
export function scratchFolder() {
  if (!root) {
    root = mkdtempSync(join(tmpdir(), "voxkiln-bench-"));
    process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  }
  return mkdtempSync(join(root, "row-"));
}
