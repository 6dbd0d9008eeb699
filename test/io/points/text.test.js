import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { readPoints } from "voxkiln/io";
import { shortenFloat32 } from "../../../dist/io/text/decimal.js";
import { Scanner } from "../../../dist/io/text/scanner.js";
import { listed, readText, roundTrip, written } from "./support.js";

const attributesOf = async (text) => listed((await readText(text)).attributes, { exactly: false });

test("numbers are rounded as JavaScript rounds them", () => {
  const digits = (maxLength) =>
    fc.array(fc.nat(9), { minLength: 1, maxLength, size: "max" }).map((list) => list.join(""));
  const numerals = fc.oneof(
    fc
      .tuple(digits(8), digits(18), fc.integer({ min: -12, max: 12 }))
      .map(([whole, part, power]) => `${whole}.${part}e${power}`),
    fc.double({ noNaN: true }).map(String),
    // Halfway between two floats.
    fc
      .bigInt(2n ** 52n, 2n ** 53n)
      .chain((whole) => fc.constantFrom(`${whole}.5`, `${whole}.500001`, `${2n * whole + 1n}`)),
  );
  const isReadExactly = (text) => {
    const scanner = new Scanner(Buffer.from(text));
    assert.deepEqual([scanner.readNumber(), scanner.isDone, scanner.value], [true, true, Number(text)]);
  };
  fc.assert(fc.property(numerals, isReadExactly), { numRuns: 30_000, seed: 1 });
});

test("a float32 is printed briefly, and reads back as itself", () => {
  assert.deepEqual(
    [0.1, -123.456, 1e-30].map((value) => String(shortenFloat32(Math.fround(value)))),
    ["0.1", "-123.456", "1e-30"],
  );
  const readsBack = (value) => {
    const scanner = new Scanner(Buffer.from(String(shortenFloat32(value))));
    scanner.readNumber();
    assert.deepEqual([Math.fround(scanner.value) + 0, scanner.exceedsFloat32], [value + 0, false]);
  };
  fc.assert(fc.property(fc.float(), readsBack), { numRuns: 30_000, seed: 1 });
});

test("the same points are read however they were typed", async () => {
  for (const text of [
    "4684683.677 -2 0.5\n4 5 60",
    "\ufeff4684683.677,-2,.5\r\n4,5,6e1\r\n\r\n",
    "  4684683.677 \t-2   5E-1  \r\r+4.\t\t5\t60 # checked\r",
    "4684683.677, -2, 0.5,\n4, 5, 60,\n,,,\n",
    "4684683,677;-2;0,5\n4;5;60\n",
    "4684683,677 -2 0,5\n4 5 60\n",
    '"x","y","z"\n"4684683,677","-2","0,5"\n"4","5","60"\n',
    "# 1 2 3\n% more\n4684683.677 -2 0.5\n\n// between\n4 5 60\n#end",
    "Survey 12, north field\n\nEasting (m);Northing (m);Elevation (m)\n4684683.677;-2;0.5\n4;5;60\n",
    "//X,Y,Z\n2\n4684683.677,-2,0.5\n4,5,60\n",
    "# Columns: z y x\n0.5 -2 4684683.677\n60 5 4\n",
    "1\n4684683.677 -2 0.5\n1\n4 5 60\n",
    "east,north,level\n4684683.677,-2,0.5\n4,5,60\n",
    "# z y x\n0.5 -2 4684683.677\n60 5 4\n",
    "Z [mm]\tY [mm]\tX [mm]\n0.5\t\u22122\t4684683.677\n60\t5\t4\n",
    "centroid_z|centroid_y|centroid_x\n0.5|-2|4684683.677\n60|5|4\n",
    "4684683.677,-2,0.5 # first, of two\n4,5,60 // second\n",
    "4684683,677;-2;0,5 # first\n4;5;60\n",
    "4684683.677 -2 0.5 # 1 2 3\n4 5 60\n",
    "x y z # in mm\n4684683.677 -2 0.5\n4 5 60 # last\n",
    "x\ty\tz\n4684683.677\t-2\t0.5\t# first\n4\t5\t60 # last\n",
    "Scan 17 05 2024\nPlot 1 2\nx y z\n4684683.677 -2 0.5\n4 5 60\n",
    "Voxel size;0,5;0,5;2\r\n;;\r\n# checked\r\nx;y;z\r\n4684683,677;-2;0,5\r\n4;5;60\r\n",
    "first,second,third\n4684683.677,-2,0.5\n4,5,60\n",
    Buffer.from("\ufeffx\ty\tz\r\n4684683.677\t-2\t0.5\r\n4\t5\t60\r\n", "utf16le"),
  ]) {
    const { positions, attributes } = await readText(text);
    assert.deepEqual([positions, attributes], [Float64Array.of(4684683.677, -2, 0.5, 4, 5, 60), {}], String(text));
  }
});

test("points and values that are missing stay in place", async () => {
  const { positions, attributes } = await readText("x,y,z,w\n,,,1\nnan,-inf,Infinity,\n#N/A,NA,null,3\n1,2,3,NA");
  assert.deepEqual([...positions], [NaN, NaN, NaN, NaN, -Infinity, Infinity, NaN, NaN, NaN, 1, 2, 3]);
  assert.deepEqual([...attributes.w], [1, NaN, 3, NaN]);
});

test("a missing point keeps its row, also as the first one or as empty cells", async () => {
  for (const text of [
    "x,y,z\n,,\n1,2,3\n,,\n4,5,6\n,,\n",
    "x;y;z;name\r\n;;;\r\n1;2;3;a\r\n\r\n;;;\r\n4;5;6;b\r\n",
    "NA,NA,NA\n1,2,3\nNA,NA,NA\n4,5,6\n",
    "NA NA NA 7\n1 2 3 7\nNA NA NA 7\n4 5 6 7\n",
    ",,,7\n1,2,3,7\n,,,7\n4,5,6,7\n",
    "x\ty\tz\n\t\t\n1\t2\t3\n\t\t\n4\t5\t6\n",
  ]) {
    assert.deepEqual([...(await readText(text)).positions], [NaN, NaN, NaN, 1, 2, 3, NaN, NaN, NaN, 4, 5, 6], text);
  }
});

test("columns without a header are named by what they hold, where that is clear", async () => {
  const colour = { red: [9], green: [8], blue: [255] };
  assert.deepEqual(await attributesOf("1 2 3 0.25"), { intensity: [0.25] });
  assert.deepEqual(await attributesOf("1 2 3 9 8 255 0 0.6 -0.8"), { ...colour, nx: [0], ny: [0.6], nz: [-0.8] });
  assert.deepEqual(await attributesOf("1\n1 2 3 70 9 8 255"), { intensity: [70], ...colour });
  assert.deepEqual(Object.keys(await attributesOf("1 2 3 70 9 8 7")), ["column_4", "column_5", "column_6", "column_7"]);
  assert.deepEqual(await attributesOf("P1 1 2 3 7.5 300"), { column_1: [0], column_5: [7.5], column_6: [300] });
});

test("text stays text, and a spreadsheet runs none of it", async (t) => {
  const cloud = await readText(
    'Point ID,x,y,z,=note,serial\n12,1,2,3,"oak, ""old""\nand tall",12345678901234567890\n007,4,5,6,=1+1,1\n#3,7,8,9,,1\n',
  );
  const texts = {
    "Point ID": ["12", "007", "#3"],
    "=note": ['oak, "old"\nand tall', "=1+1", ""],
    serial: ["12345678901234567890", "1"],
  };
  assert.deepEqual(cloud.header, { texts });
  assert.deepEqual(cloud.attributes.serial, Int32Array.of(0, 1, 1));
  const csv = await written(t, "a.csv", cloud);
  assert.equal(
    String(csv),
    `x,y,z,Point ID,'=note,serial\n1,2,3,12,"oak, ""old""\nand tall",12345678901234567890\n4,5,6,007,'=1+1,1\n7,8,9,#3,,1\n`,
  );
  assert.deepEqual(await readPoints(csv), cloud);
  assert.deepEqual(await roundTrip(t, "a.xyz", cloud), cloud);
});

test("what only resembles a comment, a summary or grouped thousands is kept", async () => {
  for (const [text, positions, texts] of [
    ["x,y,z,Point #\n1,2,3,4 # a\n", [1, 2, 3], { "Point #": ["4 # a"] }],
    ["1 2 3 #ff0000\n", [1, 2, 3], { column_4: ["#ff0000"] }],
    ["n,x,y,z\na,1,2,3\nb,1,2,3\nTotal,9,9,9\n", [1, 2, 3, 1, 2, 3, 9, 9, 9], { n: ["a", "b", "Total"] }],
    ["1,234;2;3\n7;5;6\n", [1.234, 2, 3, 7, 5, 6]],
    ["1.234;2;3\n7;0.125;6\n", [1.234, 2, 3, 7, 0.125, 6]],
    ["1,234\t2,000\t0\n7,000\t5,000\t0\n", [1.234, 2, 0, 7, 5, 0]],
    ["1.5,2,3,9,8,7\n", [1.5, 2, 3]],
    ["1,-2,3,9,8,7\n", [1, -2, 3]],
    ["1,2,3, 9\n", [1, 2, 3]],
    ["0,1,2\n3,4,5\n", [0, 1, 2, 3, 4, 5]],
    ["x,y,z\n0,1,2\n3.5,4,5\n", [0, 1, 2, 3.5, 4, 5]],
  ]) {
    const cloud = await readText(text);
    assert.deepEqual([[...cloud.positions], cloud.header?.texts], [positions, texts], text);
  }
});

test("a table with two readings is refused, and the message gives both", async () => {
  for (const [text, message] of [
    ["1,5,2,5,3,5\n-4,25,5,75,6,05\n", /line 1 is "1,5,2,5,3,5", in which some commas may be decimal marks.*header/],
    ["1,5, 2,5, 3\n4,5, 5,25, 6\n", /line 1 .* may be decimal marks/],
    ["0,1,2\n1.5,2.5,3.5\n", /line 1 is "0,1,2", which may number the columns.*If it is a point/],
    ["0\t1\t2\t3\n1.5\t2\t3\t9\n", /line 1 .* may number the columns/],
    ["# scan\n1,5, 2,5, 3,5\n", /line 2 .* may be decimal marks/],
    ['x,y,z\n7,2,3\n# "note\n"1,234",5,6\n', /line 4 has "1,234", which may mean 1.234 or 1234/],
    ["x;y;z\n1;2;-1.900\n4;5;6\n", /line 2 has "-1.900", which may mean -1.9 or -1900/],
    ["1\t12,345\t3\n4\t5\t6\n", /line 1 has "12,345"/],
    ["name,x,y,z\na,1,2,3\nb,10,20,30\nTotal,11,22,33\n", /its row "Total" sums up those above it/],
    [" ,X,Y,Z\n1,1,2,3\n2,3,4,5\nMean,2,3,4\nSD,1,1,1\nMin,1,2,3\nMax,3,4,5\n", /its row "Mean"/],
    ["Scan 2024 05 17\n1 2 3\n", /Line 1 was taken for a point. If it is a title, start it with #/],
    ["Plot 1 2\n1,2,3\n", /line 1 .* If it is a title, start it with #/],
    ["P1,1,2,3\nname,x,y,z\nP2,4,5,6\n", /line 2 has "x" for x/],
    ["1 2 3\nx y z\n4 5 6\n", /line 2 has "x" for x/],
  ]) {
    await assert.rejects(readText(text), { name: "FileError", message }, text);
  }
});

test("a first point that looks like numbered columns is written so that it reads back", async (t) => {
  const positions = Float64Array.of(0, 1, 2, 3.5, 4, 5);
  assert.deepEqual((await roundTrip(t, "a.xyz", { positions })).positions, positions);
});

test("a bad line is refused by its number", async () => {
  for (const [text, message] of [
    ["1 2 3\r\n\r\n4 5 six\r\n", /line 3 has "six" for z, which is not a number/],
    ["1 2 3\n4 5\n7 8 9", /line 2 ends after 2 of 3 values/],
    ["1 2 3\n4 5 6 7", /line 2 has more than 3 values/],
    ["1 2 3 4\n5 6 7 8x", /line 2 has "8x" for column 4/],
    ["1 2.O 3\n4 5 6", /line 1 should be numbers/],
    ['"1,234.5","2","3"\n4,5,6', /line 1 should be numbers/],
    ["#REF!,2,3\n4,5,6", /line 1 should be numbers/],
    ["1,2,3\n#DIV/0!,5,6", /line 2 has "#DIV\/0!" for x/],
    ["1 2\n4 5 6", /line 1 should be numbers/],
    ["1.O 2 3 4\n4 5 6 7", /line 1 has "1.O" for x/],
    ["x,y,z\n1,2,3\n4,5,", /line 3 lacks one of x, y and z/],
    ["x,y,z\none,two,3\n4,5,6", /line 2 /],
    ["x,y,z,red\n1,2,3,dark\n", /line 2 has "dark" for red/],
    ["x,y,z\n1,5,2,5,3,5", /line 2 has more than 3 values/],
    ["1.5;2;3\n1,234;2;3", /line 2 has "1,234" for x, but earlier numbers have another decimal mark/],
    ['x,y,z,name\n1,2,3,a\n1,2,3,"b\n1,2,3,c', /line 3 has a quotation mark that is never closed/],
    ["id,a,b,c\n1,2,3,4", /line 1 names the columns "id", "a", "b", "c". Name three of them x, y and z/],
    ["id,x,y\n1,2.5,3.5", /line 1 names the columns "id", "x", "y"/],
    ["lat,lon,level\n47,8,3", /line 1 names the columns/],
    ["1,5000.1,4000.2,100.3,TREE\n3,5001.1,4001.2,100.4,ROAD", /first column looks like point numbers/],
    ['"V1" "V2" "V3"\n"1" 1.5 2.5 3.5\n"2" 4.5 5.5 6.5', /first column looks like point numbers/],
    ["1.5m 2.5m 3.5m\n4 5 6", /line 1 should be numbers/],
    ["ncols 3\nnrows 1\ncellsize 1\n1 2 3", /the Esri ASCII grid format is not supported/],
    ["1\n1 2 3\n2\n4 5 6", /says that there are 3, but there are 2/],
    ["3\n1 2 3\n4 5 6", /says that there are 3, but there are 2/],
    ["Dear reader,\nthere are no points here.", /this is not a PLY/],
  ]) {
    await assert.rejects(readText(text), { name: "FileError", message }, text);
  }
});
