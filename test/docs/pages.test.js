import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { LANGUAGES, PAGES, parsePage, ROOT, readPage, stepsOf } from "./pages.js";
import { isShownAs } from "./shown-output.js";

const pages = new Map(PAGES.map((path) => [path, readPage(path)]));
const blocks = [...pages.values()].flatMap((page) => page.blocks);

/** The file and the anchor of each link that stays within the project. */
function targetsOf({ path, links }) {
  return links
    .filter((link) => !/^\w+:/.test(link))
    .map((link) => {
      const [file, anchor] = link.split("#");
      return { link, file: file ? posix.join(posix.dirname(path), file) : path, anchor };
    });
}

function brokenLinks(page) {
  const isThere = ({ file, anchor }) =>
    anchor ? pages.get(file)?.anchors.includes(anchor) : existsSync(join(ROOT, file));
  return targetsOf(page)
    .filter((target) => !isThere(target))
    .map(({ link }) => `${page.path}: ${link}`);
}

test("every link leads to a file, and every anchor to a heading", () => {
  assert.deepEqual([...pages.values()].flatMap(brokenLinks), []);
});

test("a missing file, picture or heading would be noticed", () => {
  const text = '[a](library.md#scopes) [b](library.md#scope)\n\n| [c](gone.md) |\n| - |\n\n<img src="images/gone.png">';
  assert.deepEqual(brokenLinks(parsePage("docs/x.md", text)), [
    "docs/x.md: library.md#scope",
    "docs/x.md: gone.md",
    "docs/x.md: images/gone.png",
  ]);
});

test("the README lists every guide, and every picture is shown", () => {
  const linkedFrom = (sources) => sources.flatMap(targetsOf).map(({ file }) => file);
  const [listed, shown] = [linkedFrom([pages.get("README.md")]), linkedFrom([...pages.values()])];
  const guides = PAGES.filter((path) => posix.dirname(path) === "docs");
  const pictures = readdirSync(join(ROOT, "docs", "images")).map((name) => `docs/images/${name}`);
  assert.deepEqual(
    guides.filter((path) => !listed.includes(path)),
    [],
  );
  assert.deepEqual(
    pictures.filter((path) => !shown.includes(path)),
    [],
  );
});

test("every fenced block names a language that is tested, or is plain text", () => {
  const strays = blocks.filter(({ language }) => ![...LANGUAGES, "text"].includes(language));
  assert.deepEqual(
    strays.map(({ title }) => title),
    [],
  );
});

test("every program parses, also those that are not run", () => {
  for (const program of [...pages.values()].flatMap(stepsOf)) {
    const [{ language, title }] = program;
    const code = program.map((block) => block.code).join("\n");
    if (language !== "sh") transformSync(code, { loader: language, format: "esm", sourcefile: title });
  }
});

test("every block of commands parses", { skip: process.platform === "win32" && "this needs bash" }, () => {
  for (const { title, code } of blocks.filter(({ language }) => language === "sh")) {
    assert.equal(spawnSync("bash", ["-n"], { input: code, encoding: "utf8" }).stderr, "", title);
  }
});

test("every script that a page tells to run is there", () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const path of PAGES) {
    const text = readFileSync(join(ROOT, path), "utf8");
    for (const [call, name] of text.matchAll(/npm run (?:-s )?([\w:-]+)/g))
      assert.ok(name in scripts, `${path}: ${call}`);
    for (const [call, file] of text.matchAll(/node ((?:scripts|examples|bench)\/[\w/-]+\.js)/g)) {
      assert.ok(existsSync(join(ROOT, file)), `${path}: ${call}`);
    }
  }
});

test("shown output may differ only in times, and where it has an ellipsis", () => {
  const shown = "a.tif: 40 objects (cpu, 1.4 s)\n…\nend";
  assert.ok(isShownAs("a.tif: 40 objects (cpu, 875 ms)\none\ntwo\nend\n", shown));
  assert.ok(!isShownAs("a.tif: 41 objects (cpu, 1.4 s)\none\nend\n", shown));
  assert.ok(!isShownAs("a.tif: 40 objects (cpu, 1.4 s)\none\nend\nmore\n", shown));
});
