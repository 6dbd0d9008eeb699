// The manual's pages as data. docs/changing-the-manual.md describes the conventions that are read here.
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import Slugger from "github-slugger";
import { marked } from "marked";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const LANGUAGES = ["js", "ts", "sh"];

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name.replaceAll(sep, "/")}`)
    .sort(),
];

export function readPage(path) {
  return parsePage(path, readFileSync(join(ROOT, path), "utf8"));
}

export function parsePage(path, text) {
  const page = { path, anchors: [], links: [], tables: [], blocks: [] };
  const slugger = new Slugger();
  let previous;
  marked.walkTokens(marked.lexer(text), (token) => {
    if (token.type === "heading") page.anchors.push(slugger.slug(plainText(token)));
    if (token.type === "link" || token.type === "image") page.links.push(token.href);
    if (token.type === "html") page.links.push(...[...token.text.matchAll(/ src="([^"]*)"/g)].map(([, link]) => link));
    if (token.type === "table") page.tables.push(token);
    if (token.type === "code") addBlock(page, token, previous);
    if (token.type !== "space") previous = token;
  });
  return page;
}

function plainText({ tokens, text }) {
  return tokens ? tokens.map(plainText).join("") : text;
}

/** An indented block is a formula or a diagram, and is left out. */
function addBlock({ path, blocks }, { lang: language, text: code, codeBlockStyle }, previous) {
  if (codeBlockStyle === "indented") return;
  if (language === "text" && previous?.type === "code" && LANGUAGES.includes(previous.lang)) {
    blocks.at(-1).output = code;
    return;
  }
  const comment = previous?.type === "html" ? previous.text.trim() : "";
  blocks.push({
    title: `${path}, block ${blocks.length + 1}`,
    language,
    code,
    continues: comment === "<!-- continues -->",
    reasonNotToRun: /^<!-- not run: (.+) -->$/.exec(comment)?.[1],
  });
}

/** Lists of the blocks that run as one: a block of shell commands, or a program with those that continue it. */
export function stepsOf({ blocks }) {
  const steps = [];
  for (const block of blocks.filter(({ language }) => LANGUAGES.includes(language))) {
    if (block.continues) steps.findLast(([first]) => first.language === block.language).push(block);
    else steps.push([block]);
  }
  return steps;
}

/** The lines of a shell block that call the product. */
export function commandsOf({ code }) {
  return code
    .replaceAll("\\\n", " ")
    .split("\n")
    .filter((line) => /^((npx |srun )?voxkiln|npm start)\b/.test(line));
}
