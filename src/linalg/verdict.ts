/** Kernels note the first bad matrix of a batch on the device, and the host asks once, when all work is queued. */
import type { NDArray } from "../array/ndarray.js";
import type { Workspace } from "../array/workspace.js";
import type { Out, Thread } from "../compiler/language.js";
import { LinAlgError } from "../errors.js";
import { coordinatesOf, MAX_ELEMENTS, type Shape } from "../shape.js";

/** Of several faults, the first in this order is reported. */
const FAULTS = {
  notFinite: ["a", "holds NaN or infinity.", "Find them with isfinite()."],
  rightNotFinite: ["b", "holds NaN or infinity.", "Find them with isfinite()."],
  singular: ["a", "is singular, at least in this precision.", "lstsq() and pinv() give a least-squares answer."],
  indefinite: ["a", "is not positive definite.", "Add a small multiple of the identity, or use eigh()."],
  unconverged: ["a", "was not factorised within the allowed number of steps.", "Try double precision."],
} as const;

export type Fault = keyof typeof FAULTS;
export const FAULT = Object.fromEntries(Object.keys(FAULTS).map((name, slot) => [name, slot])) as Record<Fault, number>;

/** Kernel helper. Counting down lets a slot start at 0. */
export function noteFault(k: Thread, slots: Out<"int32">, slot: number, matrix: number): void {
  const mark = 2 ** 31 - 1 - matrix;
  if (slots[slot] < mark) k.atomicMax(slots, slot, mark);
}

type Batches = Readonly<Record<"a" | "b", Shape>>;

export class Verdict {
  readonly slots: NDArray<"int32">;
  readonly #operation: string;
  readonly #batches: Batches;
  readonly #counted: Batches;

  /** With the leading axes of `a` and `b`, and those by which the kernels count their matrices if they are broadcast. */
  constructor(work: Workspace, a: Shape, b: Shape = [], counted: Partial<Batches> = {}) {
    this.slots = work.zeros([Object.keys(FAULTS).length], "int32");
    this.#operation = work.operation;
    this.#batches = { a, b };
    this.#counted = { a, b, ...counted };
  }

  async requireSound(): Promise<void> {
    const marks = await this.slots.read();
    const slot = marks.findIndex((mark) => mark > 0);
    if (slot < 0) return;
    const [argument, problem, remedy] = Object.values(FAULTS)[slot];
    // The first bad matrix is at 0 along each axis that only repeats it.
    const broadcast = coordinatesOf(MAX_ELEMENTS - marks[slot], this.#counted[argument]);
    const index = broadcast.slice(broadcast.length - this.#batches[argument].length);
    const place = index.length > 0 ? `The matrix at [${index.join(", ")}] of ` : "";
    throw new LinAlgError(this.#operation, `${place}\`${argument}\` ${problem} ${remedy}`, index);
  }
}
