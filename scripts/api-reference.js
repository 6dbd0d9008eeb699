// Writes docs/api from the doc comments in dist/**/*.d.ts. It needs a build.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { readEntryPoints } from "./api-reference/entries.js";
import { renderPages } from "./api-reference/pages.js";

const folder = new URL("../docs/api/", import.meta.url);
const pages = renderPages(readEntryPoints());
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
for (const [name, text] of pages) writeFileSync(new URL(name, folder), text);
console.log(`Wrote ${pages.size} pages to ${fileURLToPath(folder)}`);
