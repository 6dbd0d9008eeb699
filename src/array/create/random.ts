/** Each element's bits are a function of the seed, the number of the draw and its own index, and of no device. */
import type { Bound, Float, Int, Out, Thread } from "../../compiler/language.js";
import { threefry } from "../../compiler/standard/threefry.js";
import { type ComplexType, type FloatType, isComplex } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import type { Shape } from "../../shape.js";
import { NOT_NEGATIVE, type NumberRule, requireChoice, requireNumber, requireOptions } from "../arguments.js";
import type { Device } from "../device.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { type CreateOptions, create, finiteIn } from "./create.js";

/** The options of a generator's `uniform()`. */
export interface UniformOptions<D extends FloatType = FloatType> extends CreateOptions<D> {
  /** Default 0. */
  low?: number;
  /** Never drawn itself. Default 1. */
  high?: number;
}

/** The options of a generator's `normal()`. */
export interface NormalOptions<D extends FloatType | ComplexType = FloatType | ComplexType> extends CreateOptions<D> {
  /** The mean. Default 0. */
  loc?: number;
  /** The standard deviation. The two parts of a complex number have half of the variance each. Default 1. */
  scale?: number;
}

/** The two words of the seed, and the number of the draw. */
type Stream = readonly Int[];
type Drawing = Thread & Bound<{ threefry: typeof threefry }>;

/** Indices end below 2^31, which leaves the counter's top bit to give each element a second block. */
function randomWords(k: Drawing, [first, second, draw]: Stream, block: 0 | 1): readonly number[] {
  return k.threefry([first, second], [k.uint32(k.index[0]) + block * 2 ** 31, draw]);
}

/** From 0 to below 1. */
function unitDouble(k: Thread, [high, low]: readonly number[]): number {
  return k.float64(high) * 2 ** -32 + k.float64(low >>> 11) * 2 ** -53;
}

const helpers = { threefry, randomWords, unitDouble };

const drawUniform = libraryKernel(
  function drawUniform(k, target: Out, stream: Stream, low: Float, span: Float, greatest: Float) {
    const words = k.randomWords(stream, 0);
    const unit = target.dtype === "float64" ? k.unitDouble(words) : k.float32(words[0] >>> 8) * 2 ** -24;
    target[k.index[0]] = Math.min(low + unit * span, greatest);
  },
  { helpers },
);

/** Box and Muller (1958). */
const drawNormal = libraryKernel(
  function drawNormal(k, target: Out, stream: Stream, loc: Float, scale: Float) {
    const words = k.randomWords(stream, 0);
    const [aboveZero, turns] =
      target.dtype === "float64" || target.dtype === "complex128"
        ? [1 - k.unitDouble(words), k.unitDouble(k.randomWords(stream, 1))]
        : words.map((word) => (k.float32(word) + 0.5) * 2 ** -32);
    const radius = scale * Math.sqrt(-2 * Math.log(aboveZero));
    const angle = 2 * Math.PI * turns;
    const re = loc + radius * Math.cos(angle);
    const isReal = target.dtype === "float32" || target.dtype === "float64";
    (target as Out<ComplexType, 1>).set(k.index[0], isReal ? re : { re, im: radius * Math.sin(angle) });
  },
  { helpers },
);

/** Draws random arrays on a device or scope. Make one with `device.random()`. */
export class RandomGenerator {
  readonly #device: Device;
  readonly #key: readonly number[];
  #draws = 0;

  /** @internal */
  constructor(device: Device, seed: number | bigint | undefined) {
    device.requireLive("random");
    this.#device = device;
    this.#key = seed === undefined ? [...crypto.getRandomValues(new Uint32Array(2))] : keyOf(seed);
  }

  /** From `low` to below `high`. A seed gives the same values on every device. */
  uniform<D extends FloatType = "float32">(shape: Shape, options: UniformOptions<D> = {}): NDArray<NoInfer<D>> {
    requireOptions("uniform", options, ["low", "high", "dtype"]);
    const dtype = requireChoice<FloatType>("uniform", "dtype", options.dtype ?? "float32", ["float32", "float64"]);
    const rounded = dtype === "float32" ? Math.fround : Number;
    const low = rounded(requireNumber("uniform", "low", options.low ?? 0, finiteIn(dtype)));
    const aboveLow: NumberRule = {
      expected: `above \`low\` by a finite amount in ${dtype}`,
      holds: (value) => rounded(value) > low && rounded(rounded(value) - low) < Infinity,
    };
    const high = rounded(requireNumber("uniform", "high", options.high ?? 1, aboveLow));
    return create("uniform", this.#device, shape, dtype, (target) =>
      drawUniform.launch([target.size], target.with([target.size]), this.#next(), low, high - low, below(high, dtype)),
    ) as NDArray<D>;
  }

  /** Numbers from a normal distribution. */
  normal<D extends FloatType | ComplexType = "float32">(
    shape: Shape,
    options: NormalOptions<D> = {},
  ): NDArray<NoInfer<D>> {
    requireOptions("normal", options, ["loc", "scale", "dtype"]);
    const dtypes = ["float32", "float64", "complex64", "complex128"] as const;
    const dtype = requireChoice("normal", "dtype", options.dtype ?? "float32", dtypes);
    const loc = requireNumber("normal", "loc", options.loc ?? 0, finiteIn(dtype));
    const scale = requireNumber("normal", "scale", options.scale ?? 1, NOT_NEGATIVE);
    const perPart = isComplex(dtype) ? scale * Math.SQRT1_2 : scale;
    return create("normal", this.#device, shape, dtype, (target) =>
      drawNormal.launch([target.size], target.with([target.size]), this.#next(), loc, perPart),
    ) as NDArray<D>;
  }

  #next(): Stream {
    return [...this.#key, this.#draws++];
  }
}

function keyOf(seed: unknown): number[] {
  const bits = typeof seed === "bigint" || Number.isInteger(seed) ? BigInt(seed as bigint) : -1n;
  if (bits === BigInt.asUintN(64, bits)) return [Number(BigInt.asUintN(32, bits)), Number(bits >> 32n)];
  throw new ArgumentError("random", {
    argument: "seed",
    expected: "a whole number from 0 to 2^64 - 1",
    received: describeValue(seed),
    remedy: "Leave it out for other numbers in each run.",
  });
}

/** The next float down. */
function below(value: number, dtype: FloatType): number {
  const float = (dtype === "float32" ? Float32Array : Float64Array).of(value === 0 ? -0 : value);
  if (dtype === "float32") new Int32Array(float.buffer)[0] += value > 0 ? -1 : 1;
  else new BigInt64Array(float.buffer)[0] += value > 0 ? -1n : 1n;
  return float[0];
}
