import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { plainConfig, ROOT, vite, withoutVite } from "./support.js";

const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** Every file of a minified build that keeps all exports of these entry points: lazy chunks and the worker too. */
async function bundle(entryPoints) {
  const complaints = [];
  const input = entryPoints.map((name) => join(ROOT, manifest.exports[name].default));
  const build = { write: false, rolldownOptions: { input, preserveEntrySignatures: "strict" } };
  const { output } = await vite.build({ ...plainConfig(ROOT, complaints), build });
  assert.deepEqual(complaints, []);
  return output.map(({ fileName, code, source, moduleIds = [] }) => ({ fileName, text: code ?? source, moduleIds }));
}

test("voxkiln and voxkiln/image take under 150 KB gzipped", { skip: withoutVite }, async (t) => {
  const files = await bundle([".", "./image"]);
  assert.ok(files.some(({ fileName }) => fileName.includes("worker")));
  const bytes = files.reduce((sum, { text }) => sum + gzipSync(text).length, 0);
  t.diagnostic(`${bytes} bytes in ${files.length} files`);
  assert.ok(bytes < 150_000, `they take ${bytes} bytes`);
});

test("no entry point but voxkiln/blocks brings Node.js, koffi or Dawn into a bundle", {
  skip: withoutVite,
}, async () => {
  const files = await bundle(Object.keys(manifest.exports).filter((name) => name !== "./blocks"));
  const modules = files.flatMap(({ moduleIds }) => moduleIds);
  assert.ok(modules.some((id) => id.endsWith("host.browser.js")));
  const forNode =
    /browser-external|node_modules\/(koffi|webgpu)\/|dist\/io\/node\/|dist\/backends\/cuda\/(?!probe\.browser)/;
  assert.deepEqual(
    modules.filter((id) => forNode.test(id)),
    [],
  );
  for (const { fileName, text } of files) assert.doesNotMatch(String(text), /["'`]node:\w|koffi/, fileName);
});

test("package.json swaps in every twin, and a twin has the same exports", async () => {
  const twins = readdirSync(join(ROOT, "dist"), { recursive: true })
    .map((name) => `./dist/${name.replaceAll("\\", "/")}`)
    // A worker's script is named by its URL.
    .filter((path) => path.endsWith(".browser.js") && !path.endsWith("/worker.browser.js"));
  const pairs = twins.map((twin) => [twin.replace(".browser", ""), twin]);
  const swaps = Object.values(manifest.imports).map((targets) => [targets.default, targets.browser]);
  assert.deepEqual(Object.fromEntries(swaps), Object.fromEntries(pairs));
  for (const pair of pairs) {
    const [original, twin] = await Promise.all(pair.map((path) => import(`../../${path}`)));
    assert.deepEqual(Object.keys(twin), Object.keys(original), pair[1]);
  }
});
