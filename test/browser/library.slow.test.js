import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fixtureBytes, readable, refused } from "../io/support.js";
import { assertSameAsNode } from "./same-as-node.js";
import { Rig, ROOT, withoutBrowser } from "./support.js";
import { WORKER_SCRIPT, watchWorkers, workersTakePart } from "./watch-workers.js";

const runOn = (page, device) => page.evaluate((request) => app.runOperations(request), device);

/** The real one cannot be deleted, so the page gets a `Symbol` without it. */
function hideSymbolDispose() {
  const original = Symbol;
  globalThis.Symbol = (description) => original(description);
  for (const name of Object.getOwnPropertyNames(original)) {
    if (!/dispose|^name$|^length$/i.test(name)) Symbol[name] = original[name];
  }
}

/** What the page's `readImage` makes of a file: the checksum of its values, or its error. */
function readInPage(page, name, bytes) {
  return page.evaluate(
    async ([name, base64]) => {
      try {
        const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
        const { data } = await app.readImage(new File([bytes], name));
        const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", data));
        return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
      } catch (error) {
        return String(error);
      }
    },
    [name, bytes.toString("base64")],
  );
}

describe("the library, minified, in Chromium", { skip: withoutBrowser }, () => {
  let rig;
  let urls;
  before(async () => {
    rig = new Rig();
    urls = await rig.serveBuild(join(ROOT, "test", "browser", "app"));
  });
  after(() => rig.close());

  test("computes on the CPU with workers", async (t) => {
    const page = await rig.open(t, urls.isolated, watchWorkers);
    assert.ok(await workersTakePart(page, async () => assertSameAsNode(await runOn(page, "cpu"))));
    assert.deepEqual(page.complaints, []);
  });

  test("computes on one thread without isolation, even when asked for more", async (t) => {
    const page = await rig.open(t, urls.plain);
    await assertSameAsNode(await runOn(page, "cpu"));
    const details = await page.evaluate(async () => (await app.openDevice("cpu", { threads: 4 })).details);
    assert.match(details, /on 1 thread, as the page is not cross-origin isolated/);
    assert.deepEqual(page.complaints, []);
  });

  test("computes on WebGPU", async (t) => {
    const page = await rig.open(t, urls.plain);
    const outcome = await runOn(page, "webgpu");
    assert.match(outcome.id, /^webgpu/);
    await assertSameAsNode(outcome);
    assert.deepEqual(page.complaints, []);
  });

  for (const [site, device] of [
    ["isolated", "cpu"],
    ["plain", "cpu"],
    ["plain", "webgpu"],
  ]) {
    test(`computes on ${device} inside a web worker of the ${site} page`, async (t) => {
      const page = await rig.open(t, urls[site]);
      const outcome = await page.evaluate((request) => app.runInWorker(request), device);
      assert.ok(outcome.id.startsWith(device));
      await assertSameAsNode(outcome);
      assert.deepEqual(page.complaints, []);
    });
  }

  test("warns and carries on when the workers' script is missing", async (t) => {
    const page = await rig.open(t, urls.isolated, async (page) => {
      await watchWorkers(page);
      await page.context().route(WORKER_SCRIPT, (route) => route.fulfill({ status: 404 }));
    });
    const hasWarned = () => page.complaints.some((text) => text.includes("did not start"));
    for (let round = 0; round < 50 && !hasWarned(); round++) await runOn(page, "cpu");
    assert.ok(hasWarned());
    await assertSameAsNode(await runOn(page, "cpu"));
  });

  test("computes without Symbol.dispose", async (t) => {
    const page = await rig.open(t, urls.plain, (page) => page.addInitScript(hideSymbolDispose));
    await assertSameAsNode(await runOn(page, "cpu"));
    assert.ok(await page.evaluate(() => Symbol.dispose === Symbol.for("Symbol.dispose")));
  });

  test("lists its devices quietly, and says why there is no CUDA only when asked for it", async (t) => {
    const page = await rig.open(t, urls.isolated);
    const devices = await page.evaluate(() => app.listDevices());
    assert.deepEqual(devices.map(({ kind }) => kind).sort(), ["cpu", "webgpu"]);
    assert.ok(devices.every(({ name }) => /\w/.test(name) && !name.includes("undefined")));
    assert.match(
      await page.evaluate(() => app.openDevice("cuda").catch(String)),
      /^DeviceError.*Browsers have no CUDA/,
    );
    assert.deepEqual(page.complaints, []);
  });

  test("reads and refuses the same files as Node.js", async (t) => {
    const page = await rig.open(t, urls.plain);
    for (const [name, { sha256 }] of Object.entries(readable)) {
      assert.equal(await readInPage(page, name, fixtureBytes(name)), sha256, name);
    }
    for (const [name, cause] of Object.entries(refused)) {
      assert.match(await readInPage(page, name, fixtureBytes(name)), new RegExp(`^FileError.*(${cause})`));
    }
    assert.deepEqual(page.complaints, []);
  });

  test("refuses damaged deflate data", async (t) => {
    const page = await rig.open(t, urls.plain);
    const bytes = fixtureBytes("deflate-flat.tif");
    bytes.fill(0xff, bytes.length - 4);
    assert.match(await readInPage(page, "bad.tif", bytes), /^FileError.*bad\.tif.*deflate data is invalid/);
    assert.deepEqual(page.complaints, []);
  });

  test("explains that there are no paths", async (t) => {
    const page = await rig.open(t, urls.plain);
    assert.match(await page.evaluate(() => app.readImage("a.tif").catch(String)), /^FileError.*a\.tif.*Pass a File/);
    assert.match(
      await page.evaluate(() => app.writeImage("a.tif", { data: new Uint8Array(1), shape: [1, 1] }).catch(String)),
      /^FileError.*a\.tif.*needs Node\.js/,
    );
  });
});
