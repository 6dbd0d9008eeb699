// Entry points as Markdown: a page for each, and an index.
import Slugger from "github-slugger";

const NOTICE = [
  "<!-- biome-ignore-all format: aligned tables would be mostly spaces -->",
  "<!-- Generated from the doc comments by `npm run docs`. Edit those, not this page. -->",
].join("\n");
const SECTIONS = { function: "Functions", class: "Classes", error: "Errors", type: "Types" };
/** Nearly every function names these, so a link under each would be noise. */
const EVERYWHERE = ["NDArray", "DType", "Device", "Shape", "ArrayOrScalar"];
const LONGEST_LINE = 160;

const pageOf = (specifier) => `${specifier.split("/").at(-1)}.md`;
const code = (text) => `\`${text}\``;
const oneLine = (text) => text.replace(/\s*\n\s*/g, " ");
const byName = (a, b) => a.name.localeCompare(b.name, "en");

/** A map from file names to their text. */
export function renderPages(entryPoints) {
  const homes = new Map();
  const pages = entryPoints.map((entryPoint) => ({ ...entryPoint, file: pageOf(entryPoint.specifier) }));
  const laidOut = pages.map((page) => ({ ...page, sections: layOut(page, homes) }));
  return new Map([["README.md", renderIndex(laidOut)], ...laidOut.map((page) => [page.file, renderPage(page, homes)])]);
}

/** Gives each entry its anchor, and notes in `homes` where each type is described. */
function layOut({ file, entries }, homes) {
  const slugger = new Slugger();
  const ownTypes = new Set(entries.map(({ id }) => id));
  const sections = [];
  for (const [kind, title] of Object.entries(SECTIONS)) {
    // A type whose fields stand under a function needs no entry of its own.
    const members = entries.filter((entry) => entry.kind === kind && !(kind === "type" && homes.has(entry.id)));
    if (members.length === 0) continue;
    slugger.slug(title);
    const placed = members.sort(byName).map((entry) => ({ ...entry, anchor: slugger.slug(entry.name) }));
    for (const { id, anchor, options, result } of placed) {
      for (const described of [id, options?.id, result?.id]) {
        if (!ownTypes.has(described) || homes.has(described)) continue;
        homes.set(described, { file, anchor, ...entries.find((entry) => entry.id === described) });
      }
    }
    sections.push({ title, entries: placed });
  }
  return sections;
}

function renderIndex(pages) {
  const rows = pages.map(({ specifier, file, sections }) => {
    const values = sections.flatMap(({ entries }) => entries).filter(({ kind }) => kind !== "type");
    const links = values.map(({ name, anchor }) => `[${name}](${file}#${anchor})`);
    return `## [${code(specifier)}](${file})\n\n${links.join(", ")}`;
  });
  const introduction = [
    "Every export, with its options and results. The [guides](../../README.md#manual) explain them with examples.",
    "",
    "- A `?` marks what may be left out or absent. A result of `Promise<…>` needs `await`.",
    `- ${code("NDArray")} is an [array on a device](voxkiln.md#ndarray). Its dtype is shown where it is always the same.`,
    `- ${code("ArrayOrScalar")} is such an array or a single number.`,
    "- Signatures are simplified: an editor shows the exact types.",
  ].join("\n");
  return `${[NOTICE, "# API reference", introduction, ...rows].join("\n\n")}\n`;
}

function renderPage({ specifier, file, sections }, homes) {
  const context = { file, homes, tables: new Map() };
  const parts = [
    NOTICE,
    `# ${specifier}`,
    "[All exports](README.md). A call that fails throws, or rejects with, one of [these errors](voxkiln.md#errors).",
    ...sections.flatMap(({ title, entries }) => [
      `## ${title}`,
      ...entries.flatMap((entry) => renderEntry(entry, context)),
    ]),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function renderEntry(entry, context) {
  const { name, doc, calls, options, result, base, definition, members } = entry;
  const heading = `### ${name}`;
  if (entry.kind === "function") {
    return [
      heading,
      calls.map(code).join("\\\n"),
      doc,
      options && renderOnce("Option", { ...options, fields: options.fields.map(asOption) }, entry, context),
      result && renderOnce("Result", result, entry, context),
      renderMentions(entry, context),
    ];
  }
  return [
    heading,
    definition && renderChoices(definition),
    [doc, base && `Extends ${code(base)}.`].filter(Boolean).join(" "),
    members.length > 0 && renderTable("Member", members),
    renderMentions(entry, context),
  ];
}

function renderChoices(choices) {
  const line = choices.join(" | ");
  return line.length <= LONGEST_LINE ? code(line) : `One of:\n\n${choices.map((text) => `- ${code(text)}`).join("\n")}`;
}

/** Most options may be left out, so it is the others that are marked. */
function asOption(field) {
  return { ...field, optional: false, doc: field.optional || field.calls ? field.doc : `Required. ${field.doc}` };
}

/** A table that the page has already is referred to. */
function renderOnce(title, { doc, fields }, { name, anchor }, { tables }) {
  const table = [doc && `${title}s: ${doc}`, renderTable(title, fields)].filter(Boolean).join("\n\n");
  if (tables.has(table))
    return `${title}s: ${fields.map((field) => code(field.name)).join(", ")}, as for ${tables.get(table)}.`;
  tables.set(table, `[${code(name)}](#${anchor})`);
  return table;
}

/** Neighbouring fields of one type share a row if their names are all that there is to say. */
function groupAlike(members) {
  const groups = [];
  for (const member of members) {
    const last = groups.at(-1)?.[0];
    if (last?.type && last.type === member.type && !last.doc && !member.doc) groups.at(-1).push(member);
    else groups.push([member]);
  }
  return groups;
}

function renderTable(title, members) {
  const rows = groupAlike(members).map((group) => {
    const [{ type, calls, doc }] = group;
    const names = group.map(({ name, optional }) => (optional ? `${name}?` : name)).join(", ");
    return [(calls ?? [`${names}: ${type}`]).map(code).join("<br>"), oneLine(doc).trim()];
  });
  const lines = [[title, "Meaning"], ["---", "---"], ...rows];
  return lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}

function renderMentions({ id, mentions, options, result }, { file, homes }) {
  const links = mentions
    .filter((other) => ![id, options?.id, result?.id].includes(other))
    .map((other) => homes.get(other))
    .filter(({ name }) => !EVERYWHERE.includes(name))
    .map((home) => `[${code(home.name)}](${home.file === file ? "" : home.file}#${home.anchor})`);
  return links.length > 0 && `Types: ${links.join(", ")}.`;
}
