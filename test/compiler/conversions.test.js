import { assertArraysEqual } from "../support/assertions.js";
import { supported, widestFloat } from "../support/features.js";
import { filled, fromList, mapped, TYPED_ARRAYS } from "../support/host-arrays.js";
import { bitsOf, converted, DTYPES, edgeValues, FLOAT_TYPES, INTEGER_TYPES } from "./numbers.js";
import { assertComputes, inEveryMode } from "./support.js";

const REGISTER_TYPES = [...INTEGER_TYPES, ...FLOAT_TYPES];

function storeInEach(k, source, ...targets) {
  const [i] = k.index;
  for (const target of targets) target[i] = source[i];
}

function castToEach(k, source, ...targets) {
  const [i] = k.index;
  for (const place of k.unroll(targets.length)) targets[place][i] = k.cast(k.dtypes[place], source[i]);
}

/** Long enough for lanes, with three elements left over. */
function edgeArray(dtype) {
  const values = edgeValues(dtype);
  return fromList(Array(4).fill(values).flat().concat(values[0], values[1], values.at(-1)), dtype);
}

inEveryMode("conversions", (test) => {
  for (const from of DTYPES) {
    test(`from ${from}, by a store and by a cast`, { dtypes: [from] }, async (run) => {
      const dtypes = supported(run.device, DTYPES);
      const source = edgeArray(from);
      // A wider target shows that the cast itself has narrowed the value.
      const widened = dtypes.map((dtype) => (bitsOf(dtype) < 32 ? "int32" : dtype));
      for (const [kernel, targetTypes] of [
        [storeInEach, dtypes],
        [castToEach, widened],
      ]) {
        const targets = targetTypes.map((dtype) => filled(source.shape, dtype, 1));
        const [, ...results] = await run(kernel, source.shape, [source, ...targets], { constants: { dtypes } });
        for (const [place, to] of dtypes.entries()) {
          const expected = mapped(source, targetTypes[place], (value) => converted(from, to, value));
          assertArraysEqual(results[place], expected, { subject: `${kernel.name} to ${to}` });
        }
      }
    });
  }

  test("by the named casts", (run) => {
    const float = widestFloat(run.device);
    return assertComputes(run, {
      from: [float],
      to: float,
      rows: edgeValues(float).map((value) => [value]),
      cases: [
        [(k, a) => k.int32(a), (a) => converted(float, "int32", a)],
        [(k, a) => k.uint32(a), (a) => converted(float, "uint32", a)],
        [(k, a) => k.int64(a), (a) => converted(float, "int64", a)],
        [(k, a) => k.uint64(a), (a) => converted(float, "uint64", a)],
        [(k, a) => k.float32(a), Math.fround],
        ...(float === "float64" ? [[(k, a) => k.float64(k.float32(a)) / 3, (a) => Math.fround(a) / 3]] : []),
      ],
    });
  });

  for (const from of REGISTER_TYPES) {
    test(`of the bits of ${from}`, { dtypes: [from] }, async (run) => {
      // Devices may change the payload of a NaN.
      const source = mapped(edgeArray(from), from, (value) => (Number.isNaN(value) ? 1 : value));
      const dtypes = supported(run.device, REGISTER_TYPES).filter((dtype) => bitsOf(dtype) === bitsOf(from));
      const bitcastToEach = (k, values, ...targets) => {
        for (const target of targets) target[k.index[0]] = k.bitcast(target.dtype, values[k.index[0]]);
      };
      const targets = dtypes.map((dtype) => filled(source.shape, dtype, 1));
      const [, ...results] = await run(bitcastToEach, source.shape, [source, ...targets]);
      for (const result of results) {
        assertArraysEqual(result, { ...result, data: new TYPED_ARRAYS[result.dtype](source.data.buffer) });
      }
    });
  }
});
