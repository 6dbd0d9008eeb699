import { OutOfMemoryError } from "../../../errors.js";
import type { BlockPool } from "../../gpu/block-pool.js";
import type {
  BlasRoutines,
  FftRoutines,
  LibraryReport,
  SolverRoutines,
  VendorLibraries,
  VendorReport,
} from "../../vendor-contract.js";
import type { Stream } from "../stream.js";
import { Connection, ROOM_TO_START_BYTES, type Vendor } from "./connection.js";
import { CUBLAS } from "./cublas.js";
import { CUFFT } from "./cufft.js";
import { CUSOLVER } from "./cusolver.js";
import { HOST, INT, NativeLibrary } from "./native.js";
import { listPlaces, type System } from "./places.js";
import { type LibraryName, LibrarySearch } from "./search.js";

interface Outcome<Routines> extends Pick<LibraryReport, "found" | "skipped"> {
  readonly routines?: Routines;
  /** Set if a library might have started on a card with more room, so that it is worth another try later. */
  readonly lackedMemory?: boolean;
}

const SWITCH = "VOXKILN_VENDOR_LIBRARIES";
const THIS_SYSTEM: System = { isWindows: process.platform === "win32", env: process.env, root: "/" };

/** cuBLAS, cuSOLVER and cuFFT for one stream. Each is the first file found that loads and starts. */
export class CudaLibraries implements VendorLibraries {
  readonly #stream: Stream;
  readonly #pool: BlockPool;
  readonly #system: System;
  readonly #turnedOffBy: string | null = null;
  readonly #outcomes = new Map<LibraryName, Outcome<unknown>>();
  #places: VendorReport["searched"] | undefined;

  constructor(stream: Stream, pool: BlockPool, isWanted: boolean, system = THIS_SYSTEM) {
    this.#stream = stream;
    this.#pool = pool;
    this.#system = system;
    const setting = system.env[SWITCH] ?? "";
    if (!isWanted) this.#turnedOffBy = "the option vendorLibraries";
    else if (/^(0|false|off|no)$/i.test(setting)) this.#turnedOffBy = `${SWITCH}=${setting}`;
  }

  get blas(): BlasRoutines | undefined {
    return this.#outcomeOf("cublas", CUBLAS).routines;
  }

  get solver(): SolverRoutines | undefined {
    // A process links to the first cuBLAS of a generation that it loads, so the order of use must not decide which.
    if (this.#outcomeOf("cublas", CUBLAS).lackedMemory) return undefined;
    return this.#outcomeOf("cusolver", CUSOLVER).routines;
  }

  get fft(): FftRoutines | undefined {
    return this.#outcomeOf("cufft", CUFFT).routines;
  }

  report(): VendorReport {
    const reportOn = (name: LibraryName, vendor: Vendor<unknown>, work: string): LibraryReport => {
      const { found, skipped } = this.#outcomeOf(name, vendor);
      return { name: vendor.title, found, skipped, instead: found ? null : `voxkiln's own kernels for ${work}` };
    };
    const libraries = [
      reportOn("cublas", CUBLAS, "matrix products"),
      reportOn("cusolver", CUSOLVER, "factorisations"),
      reportOn("cufft", CUFFT, "Fourier transforms"),
    ];
    return { turnedOffBy: this.#turnedOffBy, searched: this.#places ?? [], libraries };
  }

  #outcomeOf<Routines>(name: LibraryName, vendor: Vendor<Routines>): Outcome<Routines> {
    if (this.#turnedOffBy) return { found: null, skipped: [] };
    const known = this.#outcomes.get(name);
    if (!known || (known.lackedMemory && this.#stream.freeBytes + this.#pool.idleBytes >= ROOM_TO_START_BYTES))
      this.#outcomes.set(name, this.#load(name, vendor));
    return this.#outcomes.get(name) as Outcome<Routines>;
  }

  #load<Routines>(name: LibraryName, vendor: Vendor<Routines>): Outcome<Routines> {
    this.#places ??= listPlaces(this.#system);
    const folders = this.#places.flatMap((place) => place.folders);
    const driverGeneration = Math.floor(this.#stream.driver.query("cuDriverGetVersion") / 1000);
    const { candidates, skipped } = new LibrarySearch(folders, this.#system.isWindows).find(name, driverGeneration);
    for (const { path, dependencies } of candidates) {
      const library = new NativeLibrary();
      try {
        library.load(path, dependencies);
        const version = versionOf(library, vendor.versionFunction);
        const routines = vendor.start(new Connection(vendor, library, this.#stream, this.#pool));
        return { routines, found: { path, version }, skipped };
      } catch (error) {
        library.unload();
        const { cause, message } = error as Error;
        skipped.push({ path, reason: String(cause ?? message) });
        // An older library must not take its place for good.
        if (error instanceof OutOfMemoryError) return { found: null, skipped, lackedMemory: true };
      }
    }
    return { found: null, skipped };
  }
}

function versionOf(library: NativeLibrary, getProperty: string): string {
  library.bind({ [getProperty]: [INT, HOST] });
  const parts = [new Int32Array(1), new Int32Array(1), new Int32Array(1)];
  for (const [property, part] of parts.entries()) library.statusOf(getProperty, [property, part]);
  return parts.join(".");
}
