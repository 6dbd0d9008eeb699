import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { writeImage } from "voxkiln/io";
import { spotsInNoise } from "../support/generators.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { SLOW } from "../support/tiers.js";
import { V8_FLAGS } from "../support/v8-flags.js";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const RESULT_FILES = ["labels.tif", "objects.csv", "preview.png", "run.json"];
export const UNIX_ONLY = { skip: process.platform === "win32" && "this needs Unix" };
export const SLOW_ON_UNIX = { skip: UNIX_ONLY.skip || SLOW.skip };

/** Two spots, the brighter one first. */
export function twoSpots(shape = [16, 24, 40]) {
  const spots = [
    { centre: [8, 8, 10].slice(-shape.length), radius: 5, height: 1000 },
    { centre: [6, 15, 30].slice(-shape.length), radius: 5, height: 800 },
  ];
  return spotsInNoise(shape, { seed: 1, spots, background: 100, noise: 5 });
}

/** A temporary folder to run commands in. They use the CPU, since a GPU takes longer to open than they do to run. */
export function sandbox(t) {
  const folder = temporaryFolder(t);
  const path = (name) => join(folder, name);
  const text = (name) => readFileSync(path(name), "utf8");
  const list = (name = ".") =>
    readdirSync(path(name), { recursive: true })
      .map((entry) => entry.replaceAll(sep, "/"))
      .sort();

  /** `command` is a list, or words between spaces. `fault` names one of those in faults.js. */
  const run = (command, { fault, env, script = MAIN } = {}) => {
    const preload = fault ? ["--import", new URL(`faults.js?${fault}`, import.meta.url).href] : [];
    const words = Array.isArray(command) ? command : command.split(" ");
    const options = { cwd: folder, encoding: "utf8", env: { ...process.env, VOXKILN_DEVICE: "cpu", ...env } };
    return spawnSync(process.execPath, [...V8_FLAGS, ...preload, script, ...words], options);
  };

  return {
    path,
    text,
    list,
    run,
    save: (name, image) => writeImage(path(name), image),
    json: (name) => JSON.parse(text(name)),
    /** The rows of a CSV file of numbers. */
    rows(name) {
      const [header, ...rows] = text(name)
        .trimEnd()
        .split("\n")
        .map((line) => line.split(","));
      return rows.map((cells) => Object.fromEntries(header.map((column, place) => [column, Number(cells[place])])));
    },
    succeeds(command, options) {
      const { status, stdout, stderr } = run(command, options);
      assert.equal(status, 0, stderr);
      return stdout;
    },
    /** The command exits with `status` and one line that matches `pattern`, and leaves no trace. */
    fails(command, status, pattern, options) {
      const before = list();
      const outcome = run(command, options);
      const lines = withoutProgress(outcome.stderr);
      assert.equal(lines.length, 1, outcome.stderr);
      assert.match(lines[0], /^voxkiln: /);
      assert.match(lines[0], pattern);
      assert.deepEqual([outcome.status, outcome.stdout, list()], [status, "", before]);
    },
  };
}

/** A busy machine makes any command long enough to report its steps. */
export function withoutProgress(stderr) {
  return stderr.split("\n").filter((line) => line !== "" && !/\((step )?\d+ of \d+( blocks| percent)?\)$/.test(line));
}
