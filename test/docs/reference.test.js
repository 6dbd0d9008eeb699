import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readEntryPoints } from "../../scripts/api-reference/entries.js";
import { renderPages } from "../../scripts/api-reference/pages.js";
import { ROOT } from "./pages.js";

const entryPoints = readEntryPoints();

test("the API reference is that of today's doc comments", () => {
  const folder = join(ROOT, "docs", "api");
  const pages = renderPages(entryPoints);
  const textOf = (name) => readFileSync(join(folder, name), "utf8").replaceAll("\r\n", "\n");
  assert.deepEqual(readdirSync(folder).sort(), [...pages.keys()].sort());
  const stale = [...pages.keys()].filter((name) => textOf(name) !== pages.get(name));
  assert.deepEqual(stale, [], `Run "npm run docs", since these are stale: ${stale.join(", ")}`);
});

test("it has all that each entry point exports when it runs", async () => {
  for (const { specifier, entries } of entryPoints) {
    const listed = entries.filter(({ kind }) => kind !== "type").map(({ name }) => name);
    const absent = Object.keys(await import(specifier)).filter((name) => !listed.includes(name));
    assert.deepEqual(absent, [], specifier);
  }
});

test("every public function, class, method and option has a doc comment", () => {
  const bare = entryPoints.flatMap(({ specifier, entries }) =>
    entries
      .filter(({ kind }) => kind !== "type")
      .flatMap(({ name, doc, members = [], options }) => {
        const parts = [...members.filter(({ calls }) => calls), ...(options?.fields ?? [])];
        return [...(doc ? [] : [name]), ...parts.filter((part) => !part.doc).map((part) => `${name}.${part.name}`)];
      })
      .map((name) => `${specifier}: ${name}`),
  );
  assert.deepEqual(bare, []);
});
