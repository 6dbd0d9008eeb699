import { basename } from "node:path";

/** No folder can have one of these names there, whatever follows its dot. */
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(?= *(\.|$))/i;

/** A folder name for each file: its own without the extension, and with a number where it would clash. */
export function subfolderNames(paths: readonly string[], reserved: readonly string[] = []): string[] {
  const stems = paths.map(stemOf);
  const ownNames = new Set(stems.map(folded));
  const used = new Set(reserved.map(folded));
  return stems.map((stem) => {
    let name = stem;
    for (let number = 2; used.has(folded(name)) || (name !== stem && ownNames.has(folded(name))); number++) {
      name = `${stem}-${number}`;
    }
    used.add(folded(name));
    return name;
  });
}

function stemOf(path: string): string {
  // Without its final dots and spaces, which Windows drops, a name cannot be "." or ".." either.
  return (
    basename(path)
      .replace(/(\.ome|\.nii(?=\.gz$))?\.[a-z]\w*$/i, "")
      .replace(/[. ]+$/, "")
      .replace(WINDOWS_DEVICE, "_$&") || "image"
  );
}

/** Windows and macOS take names that differ only in case for the same. */
function folded(name: string): string {
  return name.normalize().toLowerCase();
}
