import assert from "node:assert/strict";
import { test } from "node:test";
import { writeInputs } from "./inputs.js";
import { commandsOf, PAGES, readPage, stepsOf } from "./pages.js";
import { Reader } from "./reader.js";
import { isShownAs } from "./shown-output.js";

const NEEDS_QUEUE_OR_GPU = /--queue\b|--device \S*cuda/;
const withoutBash = process.platform === "win32" && "this needs bash";

function assertSucceeded({ failed, stdout, stderr }, title) {
  assert.ok(!failed, `${title} failed:\n${stdout}${stderr}`);
}

function assertShown(printed, { title, output }) {
  assert.ok(output === undefined || isShownAs(printed, output), `${title} shows\n${output}\nbut printed\n${printed}`);
}

async function assertFlagsExist(reader, line) {
  const [, command, words] = /(?:voxkiln|npm start --) (\w+)([^#]*)/.exec(line);
  const { stdout: help } = await reader.shell(`voxkiln ${command} --help`);
  assert.match(help, new RegExp(`^Usage: voxkiln ${command}\\b`));
  const flags = new Set(help.match(/(?<!\w)--?[a-z][\w-]*/g));
  for (const flag of words.match(/(?<= )--?[a-z][\w-]*/g) ?? []) assert.ok(flags.has(flag), `${flag} in: ${line}`);
}

async function runCommands(reader, block, t) {
  let printed = "";
  for (const line of commandsOf(block)) {
    if (block.reasonNotToRun || NEEDS_QUEUE_OR_GPU.test(line)) {
      await assertFlagsExist(reader, line);
      t.diagnostic(`not run: ${line}`);
      continue;
    }
    const outcome = await reader.shell(line);
    assertSucceeded(outcome, line);
    printed += outcome.stdout;
  }
  assertShown(printed, block);
}

async function runProgram(reader, blocks, t) {
  const [{ title, language, reasonNotToRun }] = blocks;
  if (reasonNotToRun) return t.skip(reasonNotToRun);
  const outcome = await reader.program(
    language,
    blocks.map(({ code }) => code),
  );
  assertSucceeded(outcome, title);
  assert.equal(outcome.stderr, "", "An example gives no warning.");
  for (const [place, block] of blocks.entries()) assertShown(outcome.outputs[place], block);
}

for (const page of PAGES.map(readPage).filter((page) => stepsOf(page).length > 0)) {
  test(`${page.path} runs from top to bottom`, { skip: withoutBash }, async (t) => {
    const reader = new Reader();
    t.after(() => reader.close());
    await writeInputs(page.path, reader);
    for (const blocks of stepsOf(page)) {
      const [first] = blocks;
      await t.test(first.title, (t) =>
        first.language === "sh" ? runCommands(reader, first, t) : runProgram(reader, blocks, t),
      );
    }
  });
}

test("an example with a wrong type fails, though it would run", async (t) => {
  const reader = new Reader();
  t.after(() => reader.close());
  const code = 'import { openDevice } from "voxkiln"; const id: number = (await openDevice()).id;';
  const { failed, stdout } = await reader.program("ts", [code]);
  assert.ok(failed);
  assert.match(stdout, /'string' is not assignable to type 'number'/);
});
