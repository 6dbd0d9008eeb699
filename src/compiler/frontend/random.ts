/** `Math.random`: Threefry of the launch's seed, the thread's place, and the number of its earlier calls. */
import type { ScalarType, Value } from "../ir.js";
import { threefry } from "../standard/threefry.js";
import type { Lowering } from "./lowering.js";
import { standardFunctions } from "./standard.js";
import { type Term, Typed, Weak } from "./terms.js";

/** Call this at the top of the kernel, where it declares the thread's count of calls. */
export function randomFunction(lowering: Lowering): () => Term {
  const { ir } = lowering;
  const word = (number: number): Value => ir.constant("uint32", number);
  const calls = ir.declare(word(0));
  return () => {
    const key = [0, 1].map((item) => lowering.parameter({ kind: "seed", argument: 0, item, type: "uint32" }));
    const counter = [flatPlace(lowering), ir.read(calls)];
    ir.assign(calls, ir.op("add", counter[1], word(1)));
    const args = [key, counter].map((words) => words.map((value) => new Typed(value)));
    const [high, low] = standardFunctions(lowering, { threefry }).threefry.call(...args) as Typed[];

    // Each float takes only as many bits as it holds, since rounding more could give 1.
    return new Weak("fraction", (type: ScalarType) => {
      const part = ({ value }: Typed, bits: number, unit: number): Value =>
        ir.op("mul", ir.convert(ir.op("shr", value, word(32 - bits)), type), ir.constant(type, unit));
      return type === "float32"
        ? part(high, 24, 2 ** -24)
        : ir.op("add", part(high, 32, 2 ** -32), part(low, 21, 2 ** -53));
    });
  };
}

function flatPlace({ ir, groupSize = 1 }: Lowering): Value {
  const within = (outer: Value, length: Value, inner: Value): Value => ir.op("add", ir.op("mul", outer, length), inner);
  const position = [1, 2].reduce<Value>(
    (outer, axis) => within(outer, ir.builtin("extent", axis), ir.builtin("position", axis)),
    ir.builtin("position", 0),
  );
  return ir.convert(groupSize === 1 ? position : within(position, ir.int(groupSize), ir.builtin("thread")), "uint32");
}
