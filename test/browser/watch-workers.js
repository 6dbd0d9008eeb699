// Sees whether voxkiln's workers do any of the work, from outside the library.
export const WORKER_SCRIPT = /worker\.browser/;

/** Runs in a worker ahead of its own code, and reports the first chunk that it finishes of each kernel. */
function reportChunks() {
  const { Instance } = WebAssembly;
  WebAssembly.Instance = class {
    constructor(module, imports) {
      const { run } = new Instance(module, imports).exports;
      let isReported = false;
      this.exports = {
        run(...range) {
          run(...range);
          if (!isReported) new BroadcastChannel("chunks").postMessage("finished");
          isReported = true;
        },
      };
    }
  };
}

/** Call it before the page loads. */
export async function watchWorkers(page) {
  await page.addInitScript(() => {
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 3 });
    globalThis.chunkReports = new BroadcastChannel("chunks");
    globalThis.chunkReports.onmessage = () => {
      globalThis.hasWorkerComputed = true;
    };
  });
  await page.context().route(WORKER_SCRIPT, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${reportChunks})();${await response.text()}` });
  });
}

/** Repeats `work` until a worker has had a share, since they start late and nothing waits for them. */
export async function workersTakePart(page, work) {
  for (let round = 0; round < 50; round++) {
    if (await page.evaluate(() => globalThis.hasWorkerComputed)) return true;
    await work(round);
  }
  return false;
}
