import { TYPED_ARRAYS } from "../support/host-arrays.js";
import { noiseImage } from "./support.js";

const calibrated = { axes: "ZYX", spacing: [2.18, 0.828643212749173, 1 / 3], unit: "µm" };
const labels = { data: Int32Array.from({ length: 70_000 }, (_, index) => index + 1), shape: [7, 100, 100] };

function conventionFor(dtype) {
  if (["uint8", "uint16", "int16", "float32"].includes(dtype)) return "imagej";
  return dtype.endsWith("int64") ? "shaped" : "ome";
}

/** File name, the convention that the file should follow, and an image that should come back unchanged. */
export const WRITTEN_CASES = [
  ...Object.keys(TYPED_ARRAYS).map((dtype) => [
    `${dtype}.tif`,
    conventionFor(dtype),
    noiseImage(dtype, [3, 5, 11], calibrated),
  ]),
  ...Object.keys(TYPED_ARRAYS).map((dtype) => [`${dtype}.npy`, "npy", noiseImage(dtype, [3, 5, 11], { axes: "ZYX" })]),
  ["line.NPY", "npy", noiseImage("int16", [7], { axes: "X" })],
  ["scalar.npy", "npy", noiseImage("float64", [], { axes: "" })],
  ["empty.npy", "npy", noiseImage("uint8", [0, 3], { axes: "YX" })],
  ["70000 labels.tif", "ome", { ...labels, dtype: "int32", ...calibrated }],
  ["named.OME.TIFF", "ome", noiseImage("uint16", [3, 5, 7], calibrated)],
  ["plane é.TIFF", "imagej", noiseImage("uint8", [5, 7], { axes: "YX", spacing: [0.1, 300], unit: "nm" })],
  ["uncalibrated.tif", "imagej", noiseImage("uint8", [3, 5, 3], { axes: "ZYX" })],
  ["uncalibrated.ome.tif", "ome", noiseImage("uint8", [3, 5, 3], { axes: "ZYX" })],
  ["no-unit.tif", "imagej", noiseImage("uint8", [2, 5, 7], { axes: "ZYX", spacing: [3, 1, 1] })],
  ["no-unit.ome.tif", "ome", noiseImage("uint8", [2, 5, 7], { axes: "ZYX", spacing: [3, 1, 1] })],
  ["metres.tif", "ome", noiseImage("uint8", [5, 7], { axes: "YX", spacing: [1e-10, 1e-10], unit: "m" })],
  ["time.tif", "imagej", noiseImage("uint16", [2, 5, 7], { axes: "TYX" })],
  ["hyperstack.tif", "imagej", noiseImage("uint16", [2, 3, 4, 5, 7], { ...calibrated, axes: "TZCYX" })],
  ["channels-first.tif", "ome", noiseImage("uint16", [2, 3, 4, 5, 7], { ...calibrated, axes: "CTZYX" })],
  ["rgb.tif", "imagej", noiseImage("uint8", [2, 5, 7, 3], { ...calibrated, axes: "ZYXS" })],
  ["rgb-channels.tif", "imagej", noiseImage("uint8", [3, 5, 7, 3], { axes: "CYXS" })],
  ["rgba.tif", "ome", noiseImage("uint16", [5, 7, 4], { axes: "YXS" })],
  ["planar.tif", "ome", noiseImage("uint8", [2, 3, 5, 7], { axes: "ZSYX" })],
  ["unnamed.tif", "shaped", noiseImage("uint8", [2, 3, 5, 7], { axes: "QZYX" })],
  ...["uint8", "int32", "int64"].map((dtype) => [
    `awkward-unit-${dtype}.tif`,
    conventionFor(dtype),
    noiseImage(dtype, [2, 5, 7], { ...calibrated, unit: `<a b="c">&amp;'\\u0041 slices=9 NaN 𝛍 ` }),
  ]),
];
