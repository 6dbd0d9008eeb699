// Fails if a module under src/ imports from a layer above its own or beside it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** From the top down. "." stands for the files that lie directly in src/. */
const LAYERS = [
  ["cli"],
  ["viewer"],
  ["blocks"],
  ["workflows"],
  ["image", "points"],
  ["linalg", "fft"],
  ["io"],
  ["array"],
  ["backends"],
  ["compiler"],
  ["."],
];
/** Relative, or one of package.json's "imports", each of which is named by its path under src/. */
const OWN_IMPORT = /\b(?:from|import)\s*\(?\s*"([.#][^"]*)"/g;

const source = process.argv[2] ?? fileURLToPath(new URL("../src", import.meta.url));
const folderOf = (path) => dirname(path).split(sep)[0];
const depthOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

function* faultsOf(path) {
  const own = folderOf(path);
  if (depthOf(own) < 0) yield `${path} lies in no layer.`;
  for (const [, specifier] of readFileSync(join(source, path), "utf8").matchAll(OWN_IMPORT)) {
    const other = folderOf(specifier.startsWith("#") ? join(specifier.slice(1)) : join(dirname(path), specifier));
    if (other !== own && depthOf(other) <= depthOf(own)) yield `${path} imports ${specifier}, which is not below it.`;
  }
}

const faults = readdirSync(source, { recursive: true })
  // The package's entry point is above all layers.
  .filter((path) => path.endsWith(".ts") && path !== "index.ts")
  .flatMap((path) => [...faultsOf(path)]);
for (const fault of faults) console.error(fault);
process.exit(faults.length > 0 ? 1 : 0);
