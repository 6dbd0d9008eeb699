// Makes the mistakes of docs/troubleshooting.md, so that the messages which it quotes are real ones.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { writeInputs } from "./inputs.js";
import { ROOT, readPage } from "./pages.js";
import { Reader } from "./reader.js";
import { patternOf } from "./shown-output.js";

const PAGE = "docs/troubleshooting.md";

const COMMANDS = [
  "npm start spots stack.tif -o results",
  "voxkiln spots stack.tif -o results --memory 1M --sigma 20",
  "voxkiln spots channels.tif -o results",
  "voxkiln spots cells.czi -o results",
  "head -c 20000 stack.tif > cut.tif; voxkiln spots cut.tif -o results",
  "voxkiln spots stack.tif --sigma 2 -o twice; voxkiln spots stack.tif --sigma 2 -o twice",
];

const SCRIPT = `
import { greater, openDevice, sum, vectorize } from "voxkiln";
import { gaussian, label, peakLocalMax, regionProps, watershed } from "voxkiln/image";
import { readImage, writeImage } from "voxkiln/io";

const device = await openDevice();
const stack = await readImage("stack.tif");
const image = device.array(stack);
const gain = 2;
const mistakes = [
  () => device.zeros([1100, 1024, 1024]),
  () => regionProps(label(greater(image, 400))),
  () => gaussian(stack),
  () => gaussian(image, 2),
  () => peakLocalMax(image, { min_distance: 2 }),
  () => image > 0,
  async () => watershed(image, await peakLocalMax(image)),
  () => writeImage("copy.tif", image),
  () => { const scope = device.scope(); const a = scope.zeros([2]); scope.dispose(); return a.read(); },
  async () => (await sum(image).item()) / 2,
  () => vectorize((x) => gain * x)(image),
];
for (const mistake of mistakes) {
  try { await mistake(); } catch (error) { console.log(error.message); }
}`;

/** Which of these a machine gives depends on its drivers, so they are looked up in the code instead. */
const DRIVER_MESSAGES = /^(The NVIDIA driver|WebGPU found)/;

function driverSources() {
  const folder = join(ROOT, "dist", "backends");
  return ["cuda", "webgpu"].flatMap((kind) =>
    readdirSync(join(folder, kind))
      .filter((name) => name.endsWith(".js"))
      .flatMap((name) => readFileSync(join(folder, kind, name), "utf8").split("\n")),
  );
}

async function provokeMessages(reader, elsewhere) {
  await writeInputs(PAGE, reader);
  const outcomes = [await reader.program("js", [SCRIPT])];
  for (const command of COMMANDS) outcomes.push(await reader.shell(command));
  for (const [name, folder] of [
    ["script.cjs", reader.folder],
    ["script.mjs", elsewhere],
  ]) {
    writeFileSync(join(folder, name), 'import "voxkiln";');
    outcomes.push(await reader.node(join(folder, name)));
  }
  return outcomes.flatMap(({ stdout, stderr }) => `${stdout}${stderr}`.split("\n"));
}

test("the messages that the page quotes are the product's", {
  skip: process.platform === "win32" && "this needs bash",
}, async (t) => {
  const [reader, elsewhere] = [new Reader(), mkdtempSync(join(tmpdir(), "voxkiln-manual-"))];
  t.after(() => {
    reader.close();
    rmSync(elsewhere, { recursive: true });
  });
  const quotes = readPage(PAGE)
    .tables.filter(({ header }) => header[0].text === "Symptom")
    .flatMap(({ rows }) => rows.map(([symptom]) => symptom.tokens[0]))
    .filter(({ type }) => type === "codespan")
    .map(({ text }) => text.trim());
  assert.ok(quotes.length > 15);

  const [provoked, written] = [await provokeMessages(reader, elsewhere), driverSources()];
  const isReal = (quote) =>
    (DRIVER_MESSAGES.test(quote) ? written : provoked).some((line) => line.match(patternOf(quote)));
  assert.deepEqual(
    quotes.filter((quote) => !isReal(quote)),
    [],
    provoked.join("\n"),
  );
});
