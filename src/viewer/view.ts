import { mkdir, realpath } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { FileError } from "../errors.js";
import { checkOptionNames, isPath } from "../io/arguments.js";
import { toPath } from "../io/node/files.js";
import { writeAtomically } from "../io/node/write-atomically.js";
import { openInBrowser } from "./html/open-in-browser.js";
import { type LayerSummary, makePage } from "./html/page.js";
import { check, type ViewSource } from "./html/sources.js";

export interface ViewOptions {
  /** The HTML file. "view.html" by default. */
  output?: string | URL;
  /** Whether an existing file is replaced. True by default. */
  overwrite?: boolean;
  /** Whether to open the page, where there is a display. True by default. */
  open?: boolean;
  /** The time point to show of each time series. 0 by default. */
  time?: number;
  /** The names of the sources by default. */
  title?: string;
}

export interface ViewResult {
  /** The HTML file, as an absolute path. */
  readonly path: string;
  /** Its size. */
  readonly bytes: number;
  /** Whether a browser was asked to open it. */
  readonly opened: boolean;
  /** What it shows. */
  readonly layers: readonly LayerSummary[];
  /** What the page tells its reader: what was downsampled, rounded or left out. */
  readonly notes: readonly string[];
}

/**
 * Writes one HTML file that shows images, labels, points and tables of objects without a network, and opens it where
 * there is a display.
 *
 * @example
 * await view("results");
 * await view([stack, { labels }, { points: peaks }, { table: objects }], { output: "cells.html" });
 */
export async function view(
  sources: ViewSource | readonly ViewSource[],
  options: ViewOptions = {},
): Promise<ViewResult> {
  checkOptionNames("view", options, ["output", "overwrite", "open", "time", "title"]);
  const { output = "view.html", overwrite = true, open = true, time, title } = options;
  check(isPath(output), "output", "a path or a file: URL", output);
  check(typeof overwrite === "boolean", "overwrite", "true or false", overwrite);
  check(typeof open === "boolean", "open", "true or false", open);
  check(title === undefined || typeof title === "string", "title", "a string", title);
  const path = resolve(toPath("view", output));

  const { html, bytes, layers, notes, inputs } = await makePage([sources].flat(), { time, title });
  const [target, ...read] = await Promise.all([path, ...inputs].map((name) => realpath(name).catch(() => undefined)));
  if (target && read.includes(target)) throw new FileError("view", path, "this is an input, and is never replaced.");
  // If this fails, writing says why.
  await mkdir(dirname(path), { recursive: true }).catch(() => {});
  await writeAtomically("view", path, html, { overwrite });
  return { path, bytes, opened: open && (await openInBrowser(path)), layers, notes };
}
