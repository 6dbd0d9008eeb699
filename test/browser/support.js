import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import exampleConfig from "../../examples/browser/vite.config.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const ISOLATING_HEADERS = exampleConfig.server.headers;

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
/** Beside playwright's own, which keep Chromium off the network. These bring a software adapter for WebGPU. */
const BROWSER_FLAGS = ["--disable-quic", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
/** Only to end a hang: a software adapter on a busy machine is slow. */
const PATIENCE_MILLISECONDS = 300_000;

export const vite = await import("vite").catch(() => undefined);
const playwright = await import("playwright-core").catch(() => undefined);
const executablePath =
  process.env.VOXKILN_CHROMIUM ??
  BROWSER_NAMES.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name))).find(
    existsSync,
  );

/** Why tests have to be skipped, or false. */
export const withoutVite = !vite && "vite is not installed, or does not run on this Node.js";
export const withoutBrowser =
  withoutVite ||
  (!playwright && "playwright-core is not installed") ||
  (!executablePath && "no Chromium on PATH; VOXKILN_CHROMIUM names one");

/** Vite's defaults, with its warnings and errors collected in `complaints`. */
export function plainConfig(root, complaints) {
  const complain = (message) => complaints.push(message);
  const customLogger = { ...vite.createLogger("silent"), warn: complain, warnOnce: complain, error: complain };
  return { root, configFile: false, logLevel: "warn", customLogger };
}

/** Chromium, and the servers and files that its tests need. */
export class Rig {
  folder = mkdtempSync(join(tmpdir(), "voxkiln-browser-"));
  #servers = [];
  #browser;

  /** Makes a production build of an app, and serves it with and without cross-origin isolation. */
  async serveBuild(root) {
    const complaints = [];
    const config = {
      ...plainConfig(root, complaints),
      // The zstd decoder is one chunk of 750 kB, which only a file that needs it loads.
      build: { outDir: join(this.folder, "site"), emptyOutDir: true, chunkSizeWarningLimit: 800 },
    };
    await vite.build(config);
    assert.deepEqual(complaints, []);
    const serve = async (headers) =>
      this.#track(await vite.preview({ ...config, preview: { host: "127.0.0.1", port: 0, headers } }));
    return { isolated: await serve(ISOLATING_HEADERS), plain: await serve({}) };
  }

  async serveSources(root, complaints) {
    const options = { host: "127.0.0.1", port: 0, headers: ISOLATING_HEADERS };
    const server = await vite.createServer({ ...plainConfig(root, complaints), server: options });
    return this.#track(await server.listen());
  }

  #track(server) {
    this.#servers.push(server);
    return server.resolvedUrls.local[0];
  }

  /** A page that ends with the test. Its errors and warnings gather in `page.complaints`. */
  async open(t, url, prepare = () => {}) {
    this.#browser ??= await playwright.chromium.launch({ executablePath, args: BROWSER_FLAGS });
    const page = await this.#browser.newPage();
    t.after(() => page.close());
    page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    page.complaints = [];
    page.on("pageerror", (error) => page.complaints.push(error.message));
    page.on("console", (message) => {
      if (["error", "warning"].includes(message.type())) page.complaints.push(message.text());
    });
    await prepare(page);
    await page.goto(url);
    return page;
  }

  async close() {
    await this.#browser?.close();
    await Promise.all(this.#servers.map((server) => server.close()));
    rmSync(this.folder, { recursive: true });
  }
}
