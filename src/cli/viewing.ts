/** Files and result folders to a page. */
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { ArgumentError, describeBytes } from "../errors.js";
import { openInBrowser } from "../viewer/html/open-in-browser.js";
import { makePage, type Page } from "../viewer/html/page.js";
import type { ViewSource } from "../viewer/html/sources.js";
import { CommandError, explainFailure, UsageError } from "./failures.js";
import type { CommonFlags } from "./flags.js";
import { type ImageFlags, openOptionsOf } from "./image-flags.js";
import { printJson, printLine } from "./output.js";
import { targetAt } from "./output-file.js";
import { Progress } from "./progress.js";
import { subfolderNames } from "./subfolders.js";

export interface ViewFlags extends CommonFlags, ImageFlags {
  output?: string;
  open: boolean;
  time?: number;
  image?: string[];
  labels?: string[];
}

export async function viewFiles(paths: readonly string[], flags: ViewFlags): Promise<void> {
  const { image = [], labels = [] } = flags;
  const [first] = [...image, ...paths, ...labels];
  if (first === undefined) throw new UsageError("name at least one file or result folder to view.");
  const { output = freeName(first, flags) } = flags;
  if (!/\.html?$/i.test(output)) throw new UsageError("-o must be a name that ends in .html.");
  const sources = [...image.map((path) => ({ image: path })), ...paths, ...labels.map((path) => ({ labels: path }))];

  const { bytes, layers, notes } = await writePage(output, sources, flags);
  const opened = flags.open && (await openInBrowser(resolve(output)));
  if (flags.json) return printJson({ output, bytes, opened, layers, notes });
  for (const note of notes) printLine(note);
  const advice = opened || !flags.open ? "" : ". Open it in a browser.";
  printLine(`Wrote ${output} (${describeBytes(bytes)})${advice}`);
}

/** Looking twice should neither fail nor replace anything. */
function freeName(source: string, { force }: ViewFlags): string {
  const [stem] = subfolderNames([resolve(source)]);
  let name = `${stem}.html`;
  for (let number = 2; !force && existsSync(name); number++) name = `${stem}-${number}.html`;
  return name;
}

async function writePage(output: string, sources: readonly ViewSource[], flags: ViewFlags): Promise<Page> {
  const open = openOptionsOf(flags);
  await targetAt(output, "-o", [], flags).check();
  using progress = new Progress(output, ["read", "write"]);
  const page = await makePage(sources, { time: flags.time, open }).catch((cause) => {
    if (!(cause instanceof ArgumentError)) throw cause;
    throw new CommandError(explainFailure(cause).replace(/^`(time|level|series)`/, "--$1"), { cause });
  });
  progress.begin("write");
  await targetAt(output, "-o", page.inputs, flags).write((path) => writeFile(path, page.html));
  return page;
}
