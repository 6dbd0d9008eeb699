/** One kernel for everything that computes each element of an array from the same element of others. */
import type { Helper, In, Out, Thread } from "../../compiler/language.js";
import type { AnyFunction, CompiledKernel, PlainFunction } from "../../compiler/signature.js";
import { type DType, itemSize } from "../../dtype.js";
import { ceilDivide, sameShape, sizeOf } from "../../shape.js";
import { Launcher, type LauncherOptions } from "../launch.js";
import { unravelIndex } from "../unravel.js";
import { View } from "../view.js";
import { align, type Operand } from "./align.js";
import { copyInTiles, crosswiseAxis } from "./tiles.js";

export interface MapOptions {
  readonly constants?: object;
  readonly helpers?: Record<string, Helper>;
  /** Whether the element function's own lists and local arrays are checked. */
  readonly checked?: boolean;
  /** What errors call the operands. */
  readonly names?: readonly string[];
}

/** The members that the kernel adds to `k`. Their names keep clear of those that users choose. */
interface MapThread extends Thread {
  $element(...elements: unknown[]): number;
  $unravel(flat: number, shape: readonly number[]): number[];
}

function mapElements(k: MapThread, target: Out, ...operands: (In | number)[]): void {
  const rank = target.shape.length;
  // A grid has three axes at most, so its first stands for all the leading ones.
  const index =
    rank <= 3
      ? k.index
      : [
          ...k.$unravel(
            k.index[0],
            k.unroll(rank - 2).map((axis) => target.shape[axis]),
          ),
          k.index[1],
          k.index[2],
        ];
  target.set(
    ...index,
    k.$element(...operands.map((operand) => (k.isArray(operand) ? operand.get(...index) : operand))),
  );
}

/** A thread makes a whole word of narrow elements. The last word's spare ones, in the padding, repeat the last element. */
function mapWords(
  k: MapThread & { $dtype: DType; $bits: number },
  words: Out<"uint32">,
  ...rest: (In | number)[]
): void {
  const [word] = k.index;
  const operands = k.unroll(rest.length - 1).map((place) => rest[place]);
  let packed = k.uint32(0);
  for (const place of k.unroll(32 / k.$bits)) {
    const i = Math.min(word * (32 / k.$bits) + place, rest[rest.length - 1] as number);
    const value = k.cast(
      k.$dtype,
      k.$element(...operands.map((operand) => (k.isArray(operand) ? operand[i] : operand))),
    );
    packed |= (k.uint32(value) & (2 ** k.$bits - 1)) << (place * k.$bits);
  }
  words[word] = packed;
}

/** Below this, a second kernel is not worth compiling. */
const LEAST_PACKED = 2 ** 16;

/** GPUs store narrow elements slowly, and WebGPU only by atomics. */
function gainsFromWords(target: View): boolean {
  const { wideGroups } = target.storage.engine.backend.capabilities;
  return (
    wideGroups &&
    target.size >= LEAST_PACKED &&
    itemSize(target.dtype) < 4 &&
    target.shape.length === 1 &&
    target.isWhole
  );
}

/** `element(k, ...values)` gives one element of the target from those of the operands. */
export class ElementMap {
  readonly #options: LauncherOptions;
  readonly #launcher: Launcher;
  readonly #packers = new Map<DType, Launcher>();

  constructor(name: string, element: Helper | PlainFunction, { constants, helpers, checked, names }: MapOptions = {}) {
    this.#options = {
      name,
      source: mapElements as AnyFunction,
      members: { ...constants, ...helpers, $element: element, $unravel: unravelIndex },
      isElementwise: true,
      argumentNames: names && ["out", ...names],
      checked: checked ? "helpers" : false,
      unit: "threads",
    };
    this.#launcher = new Launcher(this.#options);
  }

  /** The operands must broadcast to the target's shape. They may overlap it in any way. */
  run(target: View, operands: readonly Operand[]): void {
    if (target.size === 0) return;
    const args = align(target, operands);
    const place = args.findIndex((item) => item instanceof View && needsCopy(item, args[0]));
    if (place >= 0) {
      withCopyOf(this.#options.name, args[place] as View, (copy) => this.run(args[0], args.with(place, copy).slice(1)));
    } else if (gainsFromWords(args[0])) this.#runPacked(args[0], args.slice(1));
    else this.#launcher.launch(gridOver(args[0]), args);
  }

  #runPacked({ storage, dtype, size }: View, operands: readonly Operand[]): void {
    if (!this.#packers.has(dtype)) {
      const members = { ...this.#options.members, $dtype: dtype, $bits: 8 * itemSize(dtype) };
      this.#packers.set(dtype, new Launcher({ ...this.#options, source: mapWords as AnyFunction, members }));
    }
    const words = new View(storage, "uint32", [ceilDivide(storage.bytes, 4)]);
    this.#packers.get(dtype)?.launch(words.shape, [words, ...operands, size - 1]);
  }

  /** The IR that `run` would launch. */
  lower(target: View, operands: readonly Operand[]): CompiledKernel {
    const args = align(target, operands);
    return this.#launcher.lower(gridOver(args[0]), args);
  }
}

/** One of the library's own maps, as a function of its constants. Nothing is built while modules are still loading. */
export function libraryMap<Constants extends object>(
  name: string,
  element: Helper,
  helpers?: Record<string, Helper>,
): (constants?: Constants) => ElementMap {
  const variants = new Map<string, ElementMap>();
  return (constants) => {
    const key = constants ? JSON.stringify(constants) : "";
    if (!variants.has(key)) variants.set(key, new ElementMap(name, element, { constants, helpers }));
    return variants.get(key) as ElementMap;
  };
}

function gridOver({ shape }: View): readonly number[] {
  return shape.length <= 3 ? shape : [sizeOf(shape.slice(0, -2)), ...shape.slice(-2)];
}

/** Whether an operand could be overwritten before it is read. */
function isInTheWay(operand: View, target: View): boolean {
  if (!operand.mayOverlap(target)) return false;
  return (
    operand.dtype !== target.dtype || operand.offset !== target.offset || !sameShape(operand.strides, target.strides)
  );
}

/** Reading across the rows is so much slower than a tiled copy that the extra pass pays. */
function needsCopy(operand: View, target: View): boolean {
  return (
    operand !== target && (isInTheWay(operand, target) || (!operand.repeatsElements && crosswiseAxis(operand) >= 0))
  );
}

/** Lends a contiguous copy of a view to work that is queued at once. */
export function withCopyOf<Result>(operation: string, view: View, use: (copy: View) => Result): Result {
  const storage = view.storage.engine.allocate(operation, view.size * itemSize(view.dtype));
  storage.retain();
  try {
    const copy = new View(storage, view.dtype, view.shape);
    copyElements(copy, view);
    return use(copy);
  } finally {
    storage.release();
  }
}

const copier = libraryMap("copy", (_k: Thread, value: number): number => value);

/** Converts as a store does. The source must broadcast to the target's shape, and may overlap it. */
export function copyElements(target: View, source: Operand): void {
  if (target.size === 0) return;
  const [to, from] = align(target, [source]);
  const axis = from instanceof View && !isInTheWay(from, to) ? crosswiseAxis(from) : -1;
  if (axis >= 0) copyInTiles(to, from as View, axis);
  else copier().run(to, [from]);
}
