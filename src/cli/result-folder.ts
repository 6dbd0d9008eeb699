/** A folder into which a set of files comes whole or not at all. */
import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { FileError } from "../errors.js";
import { renameSync } from "../io/node/rename.js";
import { explainSystemError } from "../io/node/system-errors.js";
import { CommandError } from "./failures.js";
import { tryToLock } from "./folder-lock.js";
import { InputFiles } from "./input-files.js";
import { withTidying } from "./interrupts.js";

/** They differ, since single files may be written into a folder that another command has locked and tidies. */
const STAGING_PREFIXES = { folder: ".voxkiln-folder", file: ".voxkiln-file" };

export interface Replacing {
  /** Whether an earlier result may be replaced. */
  readonly force?: boolean;
  /** These never are. */
  readonly inputs?: InputFiles;
  /** Nor is a folder, unless this takes it for an earlier result. */
  readonly isReplaceableFolder?: (path: string) => boolean;
  /** The folder of the whole command, if this one lies within it. That one stays locked until the command ends. */
  readonly within?: string;
  /** The flag that chose the place, if any, and whether it named the folder or a file in it. */
  readonly chosenBy?: { readonly flag: string | undefined; readonly naming: "folder" | "file" };
}

export class ResultFolder {
  readonly path: string;
  readonly #names: readonly string[];
  readonly #force: boolean;
  readonly #inputs: InputFiles;
  readonly #isReplaceableFolder: Replacing["isReplaceableFolder"];
  readonly #locked: readonly [folder: string, file?: string];
  readonly #stagingPrefix: string;
  readonly #place: string;
  readonly #another: string;

  constructor(
    path: string,
    names: readonly string[],
    {
      force = false,
      inputs = new InputFiles([]),
      isReplaceableFolder,
      within = path,
      chosenBy = { flag: "-o", naming: "folder" },
    }: Replacing = {},
  ) {
    this.path = normalize(path);
    this.#names = names;
    this.#force = force;
    this.#inputs = inputs;
    this.#isReplaceableFolder = isReplaceableFolder;
    const { flag, naming } = chosenBy;
    this.#locked = naming === "file" ? [path, names[0]] : [within];
    this.#stagingPrefix = STAGING_PREFIXES[naming];
    this.#place = flag ? `${this.path} (${flag})` : join(this.path, names[0]);
    this.#another = flag ? `another ${naming} with ${flag}` : "another name";
  }

  /** Fails now if `write` would fail later, and leaves no trace. Only trying tells whether a folder is writable. */
  check(): Promise<void> {
    const isThere = existsSync(this.#locked[0]);
    const refuse = (): void => this.#refuseObstacles();
    return this.#withStaging(() => (isThere ? this.#whileLocked(refuse) : refuse()));
  }

  /** `writeFiles` makes the named files in the folder that it is given. Earlier ones that it leaves out are removed. */
  write<T>(writeFiles: (staging: string) => Promise<T>): Promise<T> {
    return this.#withStaging((staging) =>
      this.#whileLocked(async () => {
        const result = await writeFiles(staging);
        this.#refuseObstacles();
        this.#publish(staging);
        return result;
      }),
    );
  }

  /** For work that keeps files of its own in the folder. If it leaves none, a folder that is new is removed again. */
  async holding<T>(work: () => Promise<T>): Promise<T> {
    const newFolders = missingFolders(this.path);
    try {
      mkdirSync(this.path, { recursive: true });
      return await this.#whileLocked(work);
    } finally {
      for (const folder of newFolders) removeIfEmpty(folder);
    }
  }

  /** What a process that was killed while it wrote has left. */
  removeLeftovers(): void {
    for (const name of readdirSync(this.path))
      if (name.startsWith(this.#stagingPrefix)) removeTree(join(this.path, name));
  }

  /** A batch's subfolder is let go afterwards, since a time series may have thousands. */
  async #whileLocked<T>(work: () => T | Promise<T>): Promise<T> {
    const [outermost, file] = this.#locked;
    await this.#lock(outermost, file);
    const release = await this.#lock(this.path, file);
    try {
      return await work();
    } finally {
      release();
    }
  }

  async #lock(folder: string, file = ""): Promise<() => void> {
    const release = await tryToLock(folder, file);
    if (release) return release;
    throw new CommandError(
      `another command is writing ${join(folder, file)}. Wait for it, or choose ${this.#another}.`,
    );
  }

  #refuseObstacles(): void {
    const taken = this.#names.map((name) => join(this.path, name)).filter(isTaken);
    for (const target of taken) {
      if (this.#inputs.includes(target)) {
        throw new CommandError(`${target} is an input, and is never replaced. Choose ${this.#another}.`);
      }
      if (existsSync(target) && statSync(target).isDirectory() && !this.#isReplaceableFolder?.(target)) {
        throw new CommandError(`${target} is a folder, and is never replaced. Choose ${this.#another}.`);
      }
    }
    if (taken.length > 0 && !this.#force) {
      throw new CommandError(`${taken[0]} already exists. Replace it with --force, or choose ${this.#another}.`);
    }
  }

  /** Synchronous, so that no signal handler runs between two renames. */
  #publish(staging: string): void {
    const moves = [
      ...this.#names
        .map((name) => [join(this.path, name), join(staging, `earlier-${name}`)])
        .filter(([from]) => isTaken(from)),
      ...this.#names.map((name) => [join(staging, name), join(this.path, name)]).filter(([from]) => isTaken(from)),
    ];
    let done = 0;
    try {
      for (; done < moves.length; done++) renameSync(moves[done][0], moves[done][1]);
    } catch (error) {
      for (const [from, to] of moves.slice(0, done).reverse()) renameSync(to, from);
      throw error;
    }
  }

  async #withStaging<T>(work: (staging: string) => T | Promise<T>): Promise<T> {
    const newFolders = missingFolders(this.path);
    let staging: string | undefined;
    const stage = (): T | Promise<T> => {
      mkdirSync(this.path, { recursive: true });
      staging = mkdtempSync(join(this.path, this.#stagingPrefix));
      return work(staging);
    };
    const tidy = (): void => {
      // A write that is under way can put one more file into the folder while it is being removed.
      if (staging && !removeTree(staging)) removeTree(staging);
      for (const folder of newFolders) removeIfEmpty(folder);
    };
    try {
      return await withTidying(stage, tidy);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /** Names the folder that the user chose rather than a temporary file. */
  #explain(error: unknown): unknown {
    const cause = error instanceof FileError ? error.cause : error;
    if (!(cause instanceof Error && "syscall" in cause && "code" in cause)) return error;
    const reason = cause.code === "EEXIST" ? "it is not a folder." : explainSystemError(cause, "it cannot be reached");
    return new CommandError(`cannot write to ${this.#place}: ${reason}`, { cause });
  }
}

/** Also true of a link that leads nowhere. */
function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Innermost first. */
function missingFolders(path: string): string[] {
  return existsSync(path) || dirname(path) === path ? [] : [path, ...missingFolders(dirname(path))];
}

function removeTree(path: string): boolean {
  try {
    rmSync(path, { recursive: true, force: true });
    return true;
  } catch {
    return false;
  }
}

function removeIfEmpty(path: string): void {
  try {
    rmdirSync(path);
  } catch {
    // It holds a result, or was never made.
  }
}
