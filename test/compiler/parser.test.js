// Not minified: it is about how functions are spelt.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { parseFunction } from "../../dist/compiler/frontend/parse.js";
import { parseSource } from "../../dist/compiler/parser/index.js";
import { SLOW } from "../support/tiers.js";
import { acorn, compareBody, compareFunctions } from "./parser-oracle.js";
import { SNIPPETS } from "./parser-snippets.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FOLDERS = ["dist", "test", "node_modules/commander/lib", "node_modules/fast-png/lib", "node_modules/acorn/dist"];

const esbuild = await import("esbuild").catch(() => undefined);
const terser = await import("terser").catch(() => undefined);

/** Without the snippets, which terser cannot read. */
function programsIn(folder) {
  if (!existsSync(join(ROOT, folder))) return [];
  return readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(".js") && !name.endsWith("parser-snippets.js"))
    .map((name) => readFileSync(join(ROOT, folder, name), "utf8"));
}

describe("the parser gives acorn's tree", { skip: !acorn && "acorn is not installed" }, () => {
  for (const [topic, bodies] of Object.entries(SNIPPETS)) {
    test(`for ${topic}`, () => {
      for (const body of bodies) compareBody(body);
    });
  }

  const programs = FOLDERS.flatMap(programsIn);
  function compareAll(t, transform) {
    const count = programs.reduce((sum, code) => sum + compareFunctions(transform(code)), 0);
    t.diagnostic(`${count} functions`);
    assert.ok(count > 1000);
  }

  test("for every function of the library, its tests and some packages", (t) => compareAll(t, (code) => code));

  test("for those functions after esbuild", { skip: esbuild ? SLOW.skip : "esbuild is not installed" }, (t) =>
    compareAll(t, (code) => esbuild.transformSync(code, { minify: true, keepNames: true }).code),
  );

  // Compressing and renaming would take too long here. `npm run test:minified` runs the kernels after both.
  test("for those functions after terser", { skip: terser ? SLOW.skip : "terser is not installed" }, (t) =>
    compareAll(t, (code) => terser.minify_sync(code, { module: true, compress: false, mangle: false }).code),
  );
});

test("methods and accessors are parsed from their own text", () => {
  const object = new Function(`return {
    plain(x) {}, async(x) {}, get(x) {}, function(x) {}, class(x) {}, new(x) {}, if(x) {}, "a b"(x) {}, 1(x) {},
    ["c" + 1](x) {}, async *both(x) {}, set value(x) {},
    hidden: new (class { #hidden(x) { super.y; this.#hidden; } method = this.#hidden })().method,
    shared: (class { static shared(x) {} }).shared,
  }`)();
  for (const [name, { value, set }] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
    const { text, node } = parseFunction(value ?? set);
    assert.equal(text.slice(node.params[0].start, node.params[0].end), "x", name);
  }
});

test("built-in functions, bound functions and classes give nothing", () => {
  const getter = Object.getOwnPropertyDescriptor(Map.prototype, "size").get;
  for (const source of [Math.sin, getter, (() => {}).bind(), new Proxy(() => {}, {}), class {}, class Named {}]) {
    assert.equal(parseFunction(source), undefined, String(source));
  }
});

test("text that is not JavaScript is a syntax error", () => {
  const unclosed = ['"', "'", "`", "`${", "/", "/[", "/*"].map((open) => `() => ${open}${"a\\a ".repeat(20_000)}`);
  for (const text of ["", "()", "a b", "@", "#", "function () {\n    [native code]\n}", ...unclosed]) {
    assert.throws(() => parseSource(text), SyntaxError, text.slice(0, 40));
  }
});

test("a function that is cut short anywhere is a syntax error", () => {
  for (const body of Object.values(SNIPPETS).flat()) {
    for (let length = 0; length <= body.length; length++) {
      const text = `function () {${body.slice(0, length)}`;
      assert.throws(() => parseSource(text), SyntaxError, text);
    }
  }
});

test("users need acorn neither to run the package nor to check their types", () => {
  for (const code of programsIn("dist")) assert.doesNotMatch(code, /["']acorn["']/);
  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const reached = new Set(Object.values(exports).map(({ types }) => join(ROOT, types)));
  for (const file of reached) {
    const declarations = readFileSync(file, "utf8");
    assert.doesNotMatch(declarations, /["']acorn["']/, file);
    for (const [, path] of declarations.matchAll(/(?:from |import[ (])"(\.[^"]*)\.js"/g)) {
      reached.add(join(dirname(file), `${path}.d.ts`));
    }
  }
});
