import { assertArraysClose, assertArraysEqual } from "../support/assertions.js";
import { supports } from "../support/features.js";
import { loadCases } from "../support/fixtures.js";
import { download, uploadOptions } from "../support/host-arrays.js";
import { asView, VIEW_KINDS } from "../support/views.js";
import { linalg, onEverySetup, toleranceOf } from "./support.js";

const WITHOUT_OPTIONS = ["solve", "inv", "det", "slogdet", "svdvals"];

async function assertAnswers(device, { name, arrays, options, expected }, kind) {
  const given = uploadOptions(device, options);
  // JSON has no infinity.
  if (String(given.ord).endsWith("Infinity")) given.ord = Number(given.ord);
  const views = arrays.map((array) => asView(device, array, array.data.length > 1 ? kind : "plain"));
  const result = await linalg[name](...views, ...(WITHOUT_OPTIONS.includes(name) ? [] : [given]));
  const call = `${name}(${arrays.map(({ dtype, shape }) => `${kind} ${dtype} [${shape}]`)}, ${Object.entries(given)})`;
  for (const [member, wanted] of expected.dtype ? [["", expected]] : Object.entries(expected)) {
    const [found, subject] = [await download(member ? result[member] : result), `${call} ${member}`];
    if (/float|complex/.test(wanted.dtype)) assertArraysClose(found, wanted, toleranceOf(wanted.dtype), { subject });
    else assertArraysEqual(found, wanted, { subject });
  }
}

onEverySetup("NumPy's answers", (test) => {
  for (const group of ["products", "systems", "factors", "fits", "statistics"]) {
    test(`for ${group}, from every kind of view`, { once: true }, async (device) => {
      for (const [turn, one] of loadCases(group, "linalg").entries()) {
        if (one.arrays.every(({ dtype }) => supports(device, dtype)))
          await assertAnswers(device, one, VIEW_KINDS[turn % VIEW_KINDS.length]);
      }
    });
  }
});
