// Does what a reader of the manual does, in a temporary folder that has voxkiln installed.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./pages.js";

/** `npm start` is the clone's, but takes its paths from the folder in which it is typed. */
const SHELL_PRELUDE = `
voxkiln() { "$NODE" "$CLONE/dist/cli/main.js" "$@"; }
npx() { [ "$1" = voxkiln ] && "$@"; }
npm() { command npm --silent --prefix "$CLONE" "$@"; }
`;
/** CI keeps the viewer from opening a browser, and no example may reach a queue that the developer has set up. */
const VARIABLES = { VOXKILN_DEVICE: "cpu", VOXKILN_QUEUE: undefined, CI: "1", FORCE_COLOR: undefined };
const END_OF_BLOCK = "\u001e";

export class Reader {
  folder = mkdtempSync(join(tmpdir(), "voxkiln-manual-"));

  constructor() {
    mkdirSync(this.path("node_modules"));
    symlinkSync(ROOT, this.path("node_modules/voxkiln"), "junction");
  }

  path(name) {
    return join(this.folder, name);
  }

  close() {
    rmSync(this.folder, { recursive: true });
  }

  /** Like the others, it gives `{ failed, stdout, stderr }`. */
  shell(line, variables) {
    return this.#run("bash", ["-c", SHELL_PRELUDE + line], { NODE: process.execPath, CLONE: ROOT, ...variables });
  }

  node(...words) {
    return this.#run(process.execPath, words);
  }

  /** Runs pieces of code as one program, and adds `outputs`: what each printed. TypeScript must first compile. */
  async program(language, pieces) {
    const source = pieces.join(`\nconsole.log(${JSON.stringify(END_OF_BLOCK)});\n`);
    writeFileSync(this.path(`example.m${language}`), source);
    const compiled = language === "ts" && (await this.#compile("example.mts"));
    const outcome = compiled.failed ? compiled : await this.node("example.mjs");
    return { ...outcome, outputs: outcome.stdout.split(`${END_OF_BLOCK}\n`) };
  }

  #compile(file) {
    const compilerOptions = {
      strict: true,
      target: "es2022",
      module: "nodenext",
      lib: ["es2024", "esnext.disposable"],
      types: ["node"],
      typeRoots: [join(ROOT, "node_modules", "@types")],
    };
    writeFileSync(this.path("tsconfig.json"), JSON.stringify({ compilerOptions, files: [file] }));
    return this.node(join(ROOT, "node_modules", "typescript", "bin", "tsc"));
  }

  #run(file, words, variables) {
    const options = { cwd: this.folder, env: { ...process.env, ...VARIABLES, ...variables } };
    return new Promise((resolve) => {
      execFile(file, words, options, (error, stdout, stderr) => resolve({ failed: error !== null, stdout, stderr }));
    });
  }
}
