/** Which files might be a library, and what each needs loaded before it. Nothing is loaded here. */
import { basename, dirname, join, sep } from "node:path";
import type { SkippedFile } from "../../vendor-contract.js";
import { isSmallFileWith, namesIn, realPathOf, under } from "./folders.js";

export type LibraryName = "cublas" | "cusolver" | "cufft";

export interface LibraryCandidate {
  readonly path: string;
  /** The major version of the CUDA toolkit that it came with. */
  readonly generation: number;
  /** Each comes after those that it needs. */
  readonly dependencies: readonly string[];
}

interface LibraryFile {
  readonly path: string;
  readonly realPath: string;
  /** NaN if neither its name nor that of the file that it links to has a version. */
  readonly major: number;
}

/** Some are opened only when a routine needs them, and by bare name. */
const DEPENDENCIES: Record<LibraryName, readonly string[]> = {
  cublas: ["cublasLt"],
  cusolver: ["nvJitLink", "cublasLt", "cublas", "cusparse"],
  cufft: ["nvJitLink", "nvrtc"],
};

export class LibrarySearch {
  readonly #folders: readonly string[];
  readonly #isWindows: boolean;
  readonly #listings = new Map<string, string[]>();

  constructor(folders: readonly string[], isWindows: boolean) {
    this.#folders = folders;
    this.#isWindows = isWindows;
  }

  /** The newest generation comes first, since an old one may have no code for the card; then the folders' order. */
  find(name: LibraryName, driverGeneration: number): { candidates: LibraryCandidate[]; skipped: SkippedFile[] } {
    const candidates: LibraryCandidate[] = [];
    const skipped: SkippedFile[] = [];
    for (const file of this.#filesIn(this.#folders, name)) {
      const { path } = file;
      const neighbours = neighboursOf(dirname(path));
      const generations = this.#generationsOf(name, file, neighbours);
      const reason = objectionTo(file, Math.min(...generations), driverGeneration);
      if (reason) skipped.push({ path, reason });
      for (const generation of reason ? [] : generations.filter((own) => own <= driverGeneration)) {
        const dependencies = DEPENDENCIES[name].flatMap((needed) => this.#dependency(needed, generation, neighbours));
        candidates.push({ path, generation, dependencies });
      }
    }
    return { candidates: candidates.sort((a, b) => b.generation - a.generation), skipped };
  }

  /**
   * Only cuBLAS is numbered like the toolkit. The others have fallen one behind: cuFFT 11 came with CUDA 12, and
   * cuSOLVER 12 with CUDA 13. cuSOLVER 11 spans two toolkits, so the cuBLAS that it was installed with must tell.
   */
  #generationsOf(name: LibraryName, { major }: LibraryFile, neighbours: string[]): number[] {
    if (name === "cublas") return [major];
    const least = major < (name === "cufft" ? 11 : 12) ? major : major + 1;
    if (name === "cufft") return [least];
    const later = this.#filesIn(neighbours, "cublas")
      .map((blas) => blas.major)
      .filter((generation) => generation >= least);
    const most = Math.max(major + 1, Math.min(...later));
    return later.length === 0 ? [least] : [...new Set(later)].filter((generation) => generation <= most);
  }

  #dependency(name: string, generation: number, neighbours: string[]): string[] {
    // cuSPARSE has fallen behind too.
    const fits = (major: number): boolean => (name === "cusparse" ? major <= generation : major === generation);
    const file = this.#filesIn(neighbours, name).find((file) => fits(file.major) && !isStub(file));
    return file ? [file.path] : [];
  }

  /** Names are such as libcublas.so.12.4.5, cublas64_12.dll, or with the minor version joined on, nvrtc64_120_0.dll. */
  #filesIn(folders: readonly string[], name: string): LibraryFile[] {
    const pattern = this.#isWindows
      ? new RegExp(`^${name}(?:64)?_(\\d\\d)\\d?(?:_\\d+)?\\.dll$`, "i")
      : new RegExp(`^lib${name}\\.so(?:\\.(\\d+)[.\\d]*)?$`);
    const majorIn = (path: string): string | undefined => pattern.exec(basename(path))?.[1];
    const files = new Map<string, LibraryFile>();
    for (const folder of folders) {
      if (!this.#listings.has(folder)) this.#listings.set(folder, namesIn(folder));
      for (const fileName of this.#listings.get(folder)?.filter((listed) => pattern.test(listed)) ?? []) {
        const path = join(folder, fileName);
        const realPath = realPathOf(path);
        if (realPath && !files.has(realPath))
          files.set(realPath, { path, realPath, major: Number(majorIn(path) ?? majorIn(realPath)) });
      }
    }
    return [...files.values()];
  }
}

function objectionTo(file: LibraryFile, generation: number, driverGeneration: number): string | undefined {
  if (isStub(file)) return "it is a stub, which serves only for linking";
  if (Number.isNaN(file.major)) return "its name has no version";
  if (generation > driverGeneration)
    return `it is for CUDA ${generation}, and the driver for CUDA ${driverGeneration}; a newer driver would run it`;
  return undefined;
}

function isStub({ realPath }: LibraryFile): boolean {
  return basename(dirname(realPath)) === "stubs" || isSmallFileWith(realPath, "stub version");
}

/** The folder, and if pip gave each library its own (nvidia/cublas/lib, but not nvidia/cu13/lib), the others too. */
function neighboursOf(folder: string): string[] {
  const isShared = (path: string): boolean => /^cu\d+$/.test(path.split(sep).at(-2) as string);
  const parent = join(folder, "../..");
  if (basename(parent) !== "nvidia" || isShared(folder)) return [folder];
  return [folder, ...under([parent], `*/${basename(folder)}`).filter((sibling) => !isShared(sibling))];
}
