import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readPoints } from "voxkiln/io";
import { SAMPLE_DATA } from "../../support/sample-data.js";
import { FIXTURES, fixtureBytes, fixturePath, listed, readText } from "./support.js";

for (const [name, { las, records, ...expected }] of Object.entries(FIXTURES)) {
  test(`reads ${name} from a path, a Blob and bytes`, async () => {
    const unaligned = Buffer.concat([Buffer.of(0), fixtureBytes(name)]).subarray(1);
    for (const source of [fixturePath(name), new Blob([unaligned]), unaligned]) {
      const cloud = await readPoints(source);
      if (las) {
        const { version, pointFormat, scale, offset, records: found } = cloud.header.las;
        assert.deepEqual({ version, pointFormat, scale, offset }, las);
        assert.deepEqual(
          found.map(({ userId, recordId, data }) => [userId, recordId, new TextDecoder().decode(data)]),
          records,
        );
        delete cloud.header;
      }
      assert.deepEqual(listed(cloud), listed({ ...expected, count: expected.positions.length / 3 }));
    }
  });
}

const ply = (properties, ...rows) =>
  [
    "ply",
    "format ascii 1.0",
    `element vertex ${rows.length}`,
    ...properties.map((each) => `property ${each}`),
    "end_header",
    ...rows,
  ].join("\n");
const XYZ = ["float x", "float y", "float z"];

test("text that is declared as float keeps digits that float32 lacks", async () => {
  const pcd = (row) => `FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 1\nDATA ascii\n${row}`;
  for (const make of [(row) => ply(XYZ, row), pcd]) {
    assert.deepEqual((await readText(make("4684683.677 0.1 2"))).positions, Float64Array.of(4684683.677, 0.1, 2));
    assert.deepEqual(
      (await readText(make("4684683.5 0.100000001 1e-30"))).positions,
      Float32Array.of(4684683.5, 0.1, 1e-30),
    );
  }
});

test("a PLY file may have a byte order mark, any line ends, tabs and blank lines", async () => {
  const text = ply(XYZ, "1\t2  3 ", "\n-1.#IND00 +INF -1E+2\n");
  for (const end of ["\n", "\r\n", "\r"]) {
    const { positions } = await readText(`\ufeff${text.replaceAll("\n", end)}`);
    assert.deepEqual([...positions], [1, 2, 3, NaN, Infinity, -100]);
  }
});

test("other programs' names join the vocabulary, and no name is lost", async () => {
  const names = "normal_x normal_y normal_z diffuse_red diffuse_green diffuse_blue Intensity b b __proto__".split(" ");
  const { attributes } = await readText(
    ply([...XYZ, ...names.map((name) => `uchar ${name}`)], "0 0 0 1 2 3 4 5 6 7 8 9 10"),
  );
  assert.deepEqual(
    Object.entries(attributes)
      .map(([name, [value]]) => `${name} ${value}`)
      .join(),
    "nx 1,ny 2,nz 3,red 4,green 5,blue 6,intensity 7,b 8,b_2 9,__proto__ 10",
  );
});

test("PCD's padding is dropped, and a colour whose bits are a NaN is kept", async () => {
  const header = "FIELDS x y z _ rgba\nSIZE 1 1 1 1 4\nTYPE U U U U F\nCOUNT 1 1 1 2 1\nWIDTH 1\nDATA binary\n";
  const cloud = await readPoints(Buffer.concat([Buffer.from(header), Buffer.of(1, 2, 3, 0, 0, 5, 6, 0x81, 0xff)]));
  assert.deepEqual(listed(cloud.attributes, { exactly: false }), { red: [0x81], green: [6], blue: [5], alpha: [255] });
});

test("laz-perf is loaded only for LAZ, and leaves the process's error handling alone", () => {
  const script = `
    import { createRequire } from "node:module";
    import { readPoints } from ${JSON.stringify(import.meta.resolve("voxkiln/io"))};
    for (const path of process.argv.slice(1)) {
      await readPoints(path);
      const isLoaded = Object.keys(createRequire(path).cache).some((name) => name.includes("laz-perf"));
      console.log(isLoaded + " " + (process.listenerCount("uncaughtException") + process.listenerCount("unhandledRejection")));
    }`;
  const paths = ["format-3.las", "format-3.laz"].map(fixturePath);
  assert.equal(
    execFileSync(process.execPath, ["--input-type=module", "-e", script, ...paths], { encoding: "utf8" }),
    "false 0\ntrue 0\n",
  );
});

const listing = join(SAMPLE_DATA, "expected.json");

test("reads the sample clouds", { skip: !existsSync(listing) && `there is no ${listing}` }, async (t) => {
  const clouds = Object.entries(JSON.parse(readFileSync(listing, "utf8"))).filter(([, entry]) => entry.xyz_dtype);
  assert.ok(clouds.length > 0);
  for (const [name, expected] of clouds) {
    await t.test(name, async () => {
      const { positions, count, attributes, faces, header } = await readPoints(join(SAMPLE_DATA, name));
      assert.deepEqual([count, `float${8 * positions.BYTES_PER_ELEMENT}`], [expected.count, expected.xyz_dtype]);
      assert.deepEqual(
        [faces && faces.offsets.length - 1, header?.width, header?.height],
        [expected.elements?.face, expected.width, expected.height],
      );
      const widths = { rgb: 3, rgba: 4, _: 0 };
      const columns = expected.columns ?? expected.properties.reduce((sum, each) => sum + (widths[each] ?? 1), 0);
      assert.equal(3 + Object.keys(attributes).length, columns);
      for (let axis = 0; axis < 3; axis++) {
        const values = positions.filter((value, at) => at % 3 === axis && Number.isFinite(value));
        const sum = values.reduce((total, value) => total + value, 0);
        assert.deepEqual(
          [values.length, values.sort()[0] + 0, values.at(-1) + 0],
          [expected.finite_count, expected.min[axis] + 0, expected.max[axis] + 0],
        );
        assert.ok(Math.abs(sum - expected.sum[axis]) <= 1e-9 * (1 + Math.abs(sum)), `the sum is ${sum}`);
      }
    });
  }
});
