/** Which of a command's several images are done, so that a run in blocks resumes at the image where it stopped. */
import { appendFile, mkdir, readdir, readFile, rm, rmdir, stat } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { fingerprintOf } from "../../blocks/run/fingerprint.js";
import { digestOf } from "../../blocks/run/folder.js";
import { asFileError } from "../../io/node/write-atomically.js";
import type { Analysis, AnalysisFlags } from "./analysis.js";
import type { ImageJob } from "./jobs.js";
import type { Outcome } from "./process-image.js";
import { RESULT_FILES, RUN_FOLDER } from "./result-files.js";

const LEDGER_FILE = "images.jsonl";
const OPERATION = "blocks";

/** A line that a kill has cut short counts for nothing. */
function entriesIn(line: string): [key: string, outcome: Outcome][] {
  try {
    const { key, outcome } = JSON.parse(line);
    return [[key, outcome]];
  } catch {
    return [];
  }
}

export class Ledger {
  readonly #output: string;
  readonly #path: string;
  readonly #parameters: unknown;
  readonly #fingerprints = new Map<string, Promise<string>>();
  readonly #unwritten: [ImageJob, Outcome][] = [];
  readonly #inBlocks = new Set<ImageJob>();
  #isKept = false;

  constructor(flags: AnalysisFlags, { stages }: Analysis) {
    const { output, device, memory, queue, queueTimeout, force, json, verbose, ...bearing } = flags;
    this.#output = output;
    this.#path = join(output, RUN_FOLDER, LEDGER_FILE);
    this.#parameters = [stages, Object.entries(bearing).sort()];
  }

  /** The results that the same command has left, of inputs that are still the same. */
  async recall(jobs: readonly ImageJob[]): Promise<Map<ImageJob, Outcome>> {
    const done = new Map<ImageJob, Outcome>();
    const text = await readFile(this.#path, "utf8").catch(() => undefined);
    if (text === undefined) return done;
    this.#isKept = true;
    const outcomes = new Map(text.split("\n").flatMap(entriesIn));
    for (const job of jobs) {
      const outcome = outcomes.get(await this.#keyOf(job).catch(() => ""));
      if (outcome) done.set(job, outcome);
    }
    return done;
  }

  /** Nothing is written until an image is done in blocks, since only those commands resume. */
  async beginBlocks(job: ImageJob): Promise<void> {
    this.#inBlocks.add(job);
    this.#isKept = true;
    await this.#write();
  }

  async add(job: ImageJob, outcome: Outcome): Promise<void> {
    this.#inBlocks.delete(job);
    this.#unwritten.push([job, outcome]);
    if (this.#isKept) await this.#write();
  }

  /** Whether an image that was begun in blocks has no result. */
  get isUnfinished(): boolean {
    return this.#inBlocks.size > 0;
  }

  async remove(): Promise<void> {
    await rm(this.#path, { force: true });
    // It may also hold the blocks of another command.
    await rmdir(dirname(this.#path)).catch(() => {});
  }

  async #write(): Promise<void> {
    for (const [job, outcome] of this.#unwritten.splice(0)) {
      const line = JSON.stringify({ key: await this.#keyOf(job), outcome });
      try {
        await mkdir(dirname(this.#path), { recursive: true });
        await appendFile(this.#path, `\n${line}`);
      } catch (cause) {
        throw asFileError(OPERATION, this.#path, cause);
      }
    }
  }

  /** It changes with the input, the parameters and the files of the result. */
  async #keyOf({ path, open, time, folder }: ImageJob): Promise<string> {
    if (!this.#fingerprints.has(path))
      this.#fingerprints.set(path, fingerprintOf(OPERATION, { path, options: open }, this.#output));
    const names = (await readdir(folder.path)).filter((name) => RESULT_FILES.includes(name)).sort();
    const times = await Promise.all(names.map(async (name) => (await stat(join(folder.path, name))).mtimeMs));
    const place = [resolve(path), time, relative(this.#output, folder.path)];
    return digestOf([this.#parameters, place, await this.#fingerprints.get(path), names, times]);
  }
}
