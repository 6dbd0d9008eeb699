import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** An empty folder that is deleted when the test ends. */
export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "voxkiln-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}
