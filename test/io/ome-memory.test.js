import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "./folders.js";
import { entryOffset, fixtureBytes } from "./support.js";

const ELEMENTS = 300_000;
const IMAGE_DESCRIPTION = 270;
const PIXELS = '<Pixels DimensionOrder="XYZCT" SizeX="5" SizeY="4" SizeZ="3" SizeC="2" SizeT="1">';
const READ = `
  const { readImage } = await import(${JSON.stringify(import.meta.resolve("voxkiln/io"))});
  const message = await readImage(process.argv[1]).then(() => "", String);
  console.log(JSON.stringify({ message, megabytes: process.resourceUsage().maxRSS / 1000 }));`;

function tiffDescribedAs(xml) {
  const bytes = fixtureBytes("czyx.ome.tif");
  const entry = entryOffset(bytes, IMAGE_DESCRIPTION);
  bytes.writeUInt32LE(xml.length, entry + 4);
  bytes.writeUInt32LE(bytes.length, entry + 8);
  return Buffer.concat([bytes, Buffer.from(xml)]);
}

for (const [element, cause] of [
  ["<TiffData/>", /two pages to one plane/],
  ['<TiffData IFD="0" PlaneCount="1"/>', /two pages to one plane/],
  ['<Pixels SizeX="5" SizeY="4"/>', /describes no pixels/],
]) {
  test(`OME-XML with ${ELEMENTS} times ${element} is refused in under 200 MB`, (t) => {
    const file = tiffDescribedAs(`<OME>${PIXELS}${element.repeat(ELEMENTS)}</Pixels></OME>`);
    const path = join(folderWith(t, { file }), "file");
    const { message, megabytes } = JSON.parse(
      execFileSync(process.execPath, ["--input-type=module", "--eval", READ, path]),
    );
    assert.match(message, cause);
    assert.ok(megabytes < 200, `it took ${megabytes} MB`);
    t.diagnostic(`${megabytes} MB`);
  });
}
