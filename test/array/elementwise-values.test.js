// Every elementwise function against NumPy, on special values.
import { assertArraysEqual } from "../support/assertions.js";
import { isSoftwareAdapter, onEveryDevice } from "../support/devices.js";
import { hasLooseFloats } from "../support/features.js";
import { loadCases } from "../support/fixtures.js";
import { download, fromIndices, mapped, PART_TYPES } from "../support/host-arrays.js";
import { assertWithinPlaces, camelCase, canRun, vk } from "./numpy-cases.js";

const CASES = loadCases("elementwise", "array");
const ROUNDED_ONCE = ["divide", "reciprocal", "sqrt"];
const APPROXIMATED = /^(power|cbrt|exp|log(\d|$)|sin|cos|tan|arc|hypot|angle)/;

/** NumPy's own functions are a few places off, and WGSL allows as much in each quotient and root. */
function allowedPlaces(device, { name, inputs: [{ dtype }] }) {
  const loose = hasLooseFloats(device) ? 4 : 0;
  // The error of a logarithm is multiplied by the exponent.
  if (dtype in PART_TYPES) return name === "round" ? 0 : name === "power" ? 32 : 4 + 2 * loose;
  if (APPROXIMATED.test(name)) return 4 + loose;
  // A quotient past 2^24 has no fraction to round off.
  return ROUNDED_ONCE.includes(name) ? loose : name === "floor_divide" ? loose / 4 : 0;
}

function describeOperands(inputs, index) {
  const columns = inputs.at(-1).shape[0];
  const places = inputs.length === 2 ? [Math.floor(index / columns), index % columns] : [index];
  const valueAt = ({ data, dtype }, at) => (dtype in PART_TYPES ? `(${data[2 * at]}, ${data[2 * at + 1]})` : data[at]);
  return `the result for ${inputs[0].dtype} ${inputs.map((input, place) => valueAt(input, places[place])).join(" and ")}`;
}

onEveryDevice("elementwise values", (test) => {
  for (const [turn, name] of [...new Set(CASES.map((found) => found.name))].entries()) {
    test(`${camelCase(name)} gives NumPy's values and dtypes`, { once: true }, async (device) => {
      // A software adapter compiles slowly, so there the functions take turns with the integer dtypes.
      const isChosen = ({ inputs: [{ dtype }] }, place) =>
        !isSoftwareAdapter(device) || !/int|bool/.test(dtype) || (place + turn) % 4 === 0;
      for (const found of CASES.filter((other) => other.name === name).filter(isChosen)) {
        const { inputs, options, expected } = found;
        if (!canRun(device, ...inputs)) continue;
        const result = vk[camelCase(name)](...inputs.map((input) => device.array(input)), options);
        const describe = (index) => describeOperands(inputs, index);
        assertWithinPlaces(device, await download(result), expected, allowedPlaces(device, found), describe);
      }
    });
  }

  test("floorDivide, remainder and round are exact where the quotient is", { once: true }, async (device) => {
    const divisors = fromIndices([2000], "float32", (index) => 3 + (index % 5) * 2 * (1 + (index % 3)));
    const quotients = mapped(divisors, "float32", (divisor, index) => Math.floor(2 ** 24 / divisor) - index);
    const products = mapped(quotients, "float32", (quotient, index) => quotient * divisors.data[index]);
    const [a, b] = [device.array(products), device.array(divisors)];
    assertArraysEqual(await download(vk.floorDivide(a, b)), quotients);
    assertArraysEqual(
      await download(vk.mod(a, b)),
      mapped(products, "float32", () => 0),
    );
    const halves = fromIndices([2000], "float32", (index) => 100 * index + 50);
    assertArraysEqual(
      await download(vk.round(device.array(halves), { decimals: -2 })),
      mapped(halves, "float32", (_, index) => 100 * (index + (index % 2))),
    );
  });
});
