// The models supply the expected values wherever fixtures would be too many or too big, so they face the oracle too.
import { describe, test } from "node:test";
import { assertArraysEqual, assertBlurClose, assertColumnsClose } from "../assertions.js";
import { columnsOf, loadCases } from "../fixtures.js";
import { sizeOf } from "../grid.js";
import { modelGaussian } from "./gaussian.js";
import { modelPeakLocalMax } from "./peak-local-max.js";
import { modelRegionProps } from "./region-props.js";
import { modelWatershed } from "./watershed.js";

describe("the model of gaussian equals SciPy", () => {
  for (const { name, image, options, expected } of loadCases("gaussian")) {
    test(name, () => assertBlurClose(modelGaussian(image, options), expected));
  }
});

describe("the model of peakLocalMax equals scikit-image", () => {
  for (const { name, image, options, expected } of loadCases("peak-local-max").filter(({ blur }) => !blur)) {
    test(name, () => assertArraysEqual(modelPeakLocalMax(image, options), expected));
  }
});

describe("the model of watershed agrees with scikit-image", () => {
  for (const { name, image, markers, options, expected, tolerance } of loadCases("watershed")) {
    const allowed = tolerance * sizeOf(image.shape);
    test(name, () => assertArraysEqual(modelWatershed(image, markers, options), expected, { allowed }));
  }
});

describe("the model of regionProps equals scikit-image", () => {
  for (const { name, labels, options, expected } of loadCases("region-props")) {
    test(name, () => assertColumnsClose(modelRegionProps(labels, options), columnsOf(expected)));
  }
});
