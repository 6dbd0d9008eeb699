import assert from "node:assert/strict";
import { test } from "node:test";
import { kernel, openDevice, vectorize } from "voxkiln";
import { spots } from "voxkiln/workflows";
import { emitWasm } from "../../dist/backends/cpu/wasm/emit.js";
import { instructionNames } from "../../dist/backends/cpu/wasm/names.js";
import * as opcodes from "../../dist/backends/cpu/wasm/opcodes.js";
import { listWasm } from "../../dist/backends/cpu/wasm/text.js";
import { assertRefuses } from "../support/bad-input.js";
import { spotsInNoise } from "../support/generators.js";

const wabt = await import("wabt").then(
  (module) => module.default(),
  () => undefined,
);
const needsWabt = { skip: !wabt && "wabt is not installed" };
const device = await openDevice("cpu");

const assembled = (text) => {
  const module = wabt.parseWat("kernel.wat", text, { threads: true });
  return module.toBinary({}).buffer;
};

test("prints a kernel and a vectorized function for each target", async () => {
  const a = device.zeros([8]);
  const root = kernel((k, values) => {
    values[k.index[0]] = Math.sqrt(values[k.index[0]]);
  });
  const expected = { ptx: /sqrt\.rn\.f32/, wgsl: /@compute.*sqrt\(/s, wasm: /f32x4\.sqrt/ };
  for (const [target, pattern] of Object.entries(expected)) {
    assert.match(await root.code(target, [8], a), pattern);
    assert.match(await vectorize((x) => Math.sqrt(x)).code(target, a), pattern);
  }
  assert.equal(await root.code("cuda", [8], a), await root.code("ptx", [8], a));
  await assertRefuses(() => root.code("metal", [8], a), "code", "`target`", "wgsl");
});

test("the printed WebAssembly assembles to the instructions that run", needsWabt, async () => {
  const kernels = [];
  device.engine.observer.compiled = (ir) => kernels.push(ir);
  await spots(
    device.array(
      spotsInNoise([12, 20, 21], {
        seed: 1,
        background: 100,
        noise: 5,
        spots: [{ centre: [5, 8, 9], radius: 5, height: 400 }],
      }),
    ),
  );
  assert.ok(kernels.length > 10);
  // The two may declare their locals in different runs, which reading them back evens out.
  const readBack = (bytes) => wabt.readWasm(bytes, { threads: true }).toText({});
  for (const ir of kernels) assert.equal(readBack(assembled(listWasm(ir))), readBack(emitWasm(ir).bytes), ir.name);
});

test("every opcode of the emitter has a name, and wabt agrees with it", needsWabt, () => {
  const types = Object.keys(opcodes.VALUE_TYPES);
  const ops = [...opcodes.VECTOR_OPS, "rem", "clz", "popcount", "bitcast"];
  const used = [
    ...[opcodes.SIMD, opcodes.SPLAT, opcodes.EXTRACT_LANE, opcodes.REPLACE_LANE, opcodes.LOADS, opcodes.STORES].flatMap(
      Object.values,
    ),
    ...types.flatMap((type) => ops.flatMap((op) => [opcodes.scalarOpcode(op, type), opcodes.vectorOpcode(op, type)])),
    ...types.flatMap((from) => types.map((to) => opcodes.conversionOpcode(from, to))),
    ...["add", "and", "or", "exchange", "compareExchange"].flatMap((op) =>
      [false, true].map((wide) => opcodes.atomicOpcode(op, wide)),
    ),
  ].filter(({ length }) => length > 0);
  const names = instructionNames();
  const operands = { "v128.const": "i32x4 0 0 0 0", "i8x16.shuffle": "0 ".repeat(16) };
  for (const opcode of used) {
    const name = names.get(String(opcode.slice(0, 2)));
    const bytes = assembled(
      `(module (memory 1) (func ${name} ${operands[name] ?? (name.endsWith("_lane") ? 0 : "")}))`,
    );
    // The function's body starts after the 28 bytes of the header and the other sections.
    assert.deepEqual([...bytes.subarray(28, 28 + opcode.length)], opcode, name);
  }
});
