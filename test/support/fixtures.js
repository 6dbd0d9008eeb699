// Reads what test/fixtures/make-image-fixtures.py and make-array-fixtures.py write.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { smoothNoise, spotsInNoise, uniformNoise } from "./generators.js";
import { PART_TYPES, TYPED_ARRAYS } from "./host-arrays.js";

const GENERATORS = { smoothNoise, spotsInNoise, uniformNoise };

function decode({ dtype, base64 }) {
  return new TYPED_ARRAYS[PART_TYPES[dtype] ?? dtype](new Uint8Array(Buffer.from(base64, "base64")).buffer);
}

function generate({ generator, shape, options, sha256 }) {
  const { data } = GENERATORS[generator](shape, options);
  assert.equal(createHash("sha256").update(data).digest("hex"), sha256, `${generator} differs from its Python twin`);
  return data;
}

/** Makes its data on first use, since a test file may never touch the big cases. */
function lazyHostArray(stored) {
  let data;
  return {
    shape: stored.shape,
    dtype: stored.dtype,
    get data() {
      data ??= stored.generator ? generate(stored) : decode(stored);
      return data;
    },
  };
}

/** The cases of one fixture file, with every array in them as a host array. */
export function loadCases(name, subject = "image") {
  const text = gunzipSync(readFileSync(new URL(`../fixtures/data/${subject}/${name}.json.gz`, import.meta.url)));
  return JSON.parse(text, (_, value) => (value?.dtype && value.shape ? lazyHostArray(value) : value));
}

/** A stored table as `regionProps` gives it: a typed array per column. */
export function columnsOf(table) {
  return Object.fromEntries(Object.entries(table).map(([name, { data }]) => [name, data]));
}
