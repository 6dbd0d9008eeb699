import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { assertSameAsNode } from "./same-as-node.js";
import { Rig, ROOT, withoutBrowser } from "./support.js";
import { watchWorkers, workersTakePart } from "./watch-workers.js";

// Vite treats a package under node_modules differently from linked sources: its dev server bundles it beforehand.
describe("the package installed in an app", { skip: withoutBrowser }, () => {
  let rig;
  let root;
  before(() => {
    rig = new Rig();
    root = join(realpathSync(rig.folder), "app");
    cpSync(join(ROOT, "test", "browser", "app"), root, { recursive: true });
    writeFileSync(join(root, "package.json"), '{ "type": "module" }');
    for (const name of ["package.json", "dist"]) {
      cpSync(join(ROOT, name), join(root, "node_modules", "voxkiln", name), { recursive: true });
    }
    const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    for (const name of Object.keys(dependencies)) {
      symlinkSync(join(ROOT, "node_modules", name), join(root, "node_modules", name), "junction");
    }
  });
  after(() => rig.close());

  async function assertComputesWithWorkers(t, url) {
    const page = await rig.open(t, url, watchWorkers);
    const run = async () => assertSameAsNode(await page.evaluate(() => app.runOperations("cpu")));
    assert.ok(await workersTakePart(page, run));
    assert.deepEqual(page.complaints, []);
  }

  test("works under the dev server", async (t) => {
    const complaints = [];
    await assertComputesWithWorkers(t, await rig.serveSources(root, complaints));
    assert.ok(existsSync(join(root, "node_modules", ".vite", "deps", "voxkiln.js")));
    assert.deepEqual(complaints, []);
  });

  test("works in a production build", async (t) => {
    // The dev server has left this set to "development".
    process.env.NODE_ENV = "production";
    await assertComputesWithWorkers(t, (await rig.serveBuild(root)).isolated);
  });
});
