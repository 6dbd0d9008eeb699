import assert from "node:assert/strict";
import { cpSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Rig, ROOT, withoutBrowser } from "../../browser/support.js";
import { FIXTURES, fixtureBytes } from "./support.js";

const READ = `import { readPoints } from "voxkiln/io";
const read = async (bytes) => [...(await readPoints(new Blob([Uint8Array.from(bytes)]))).positions];`;

const APP = {
  "package.json": '{ "type": "module" }',
  "index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
  "worker.js": `${READ} onmessage = async ({ data }) => postMessage(await read(data).catch(String));`,
  "main.js": `${READ}
    const readInWorker = (bytes) => new Promise((resolve) => {
      const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(bytes);
    });
    globalThis.app = { read, readInWorker };`,
};

test("an app that has the package installed reads every format", { skip: withoutBrowser }, async (t) => {
  const rig = new Rig();
  t.after(() => rig.close());
  const root = join(realpathSync(rig.folder), "app");
  mkdirSync(root);
  for (const [name, text] of Object.entries(APP)) writeFileSync(join(root, name), text);
  const install = (from, to) => cpSync(join(ROOT, from), join(root, "node_modules", to), { recursive: true });
  for (const name of ["package.json", "dist"]) install(name, join("voxkiln", name));
  for (const name of ["laz-perf", "numcodecs", "tslib"]) install(join("node_modules", name), name);

  async function assertReads(t, url) {
    const requests = [];
    const page = await rig.open(t, url, (each) => each.on("request", (request) => requests.push(request.url())));
    const assertRead = async (how, name) => {
      const positions = await page.evaluate(([how, bytes]) => app[how](bytes), [how, [...fixtureBytes(name)]]);
      assert.deepEqual(positions, [...FIXTURES[name].positions], name);
    };
    for (const name of Object.keys(FIXTURES)) if (!name.endsWith("laz")) await assertRead("read", name);
    assert.deepEqual(
      requests.filter((address) => address.includes("laz-perf")),
      [],
    );
    for (const how of ["read", "readInWorker"]) await assertRead(how, "extra.laz");
    assert.deepEqual(page.complaints, []);
  }

  await t.test("under the dev server", async (t) => assertReads(t, await rig.serveSources(root, [])));
  // The dev server has left this set to "development".
  process.env.NODE_ENV = "production";
  await t.test("in a production build", async (t) => assertReads(t, (await rig.serveBuild(root)).plain));
});
