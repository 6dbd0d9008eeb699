// The page's elements, and what they show. Names and units come from files, so they are only ever set as text.
import { drawSlice } from "./slice-view.js";

export const element = (id) => document.getElementById(id);

const brief = (value) => (Number.isFinite(value) ? String(Number(value.toPrecision(4))) : "–");

function write(id, text) {
  element(id).textContent = text;
}

export function showError(error) {
  write("error", error?.message ?? "");
}

export function showDevice(device) {
  write("device", device ? `${device.id}: ${device.name} (${device.details})` : "None");
}

export function showStack({ name, image, range, channels, channel }) {
  const size = (lengths) => lengths.toReversed().map(brief).join(" × ");
  const voxel = image.spacing && `${size(image.spacing)} ${image.unit ?? "units"} per voxel`;
  write("caption", [name, `${image.shape.toReversed().join(" × ")} ${image.dtype}`, voxel].filter(Boolean).join(" · "));

  element("channel").replaceChildren(...Array.from({ length: channels }, (_, index) => new Option(index)));
  element("channel").selectedIndex = channel;
  element("channel-row").hidden = channels === 1;
  [element("threshold").min, element("threshold").max] = range;
  element("automatic").checked = true;
  element("settings").disabled = false;
  element("hint").hidden = true;
  element("view").hidden = false;
}

export function resetSlices({ image }) {
  const depth = image.shape.at(-3) ?? 1;
  element("slice").max = depth;
  element("slice").value = Math.floor(depth / 2) + 1;
  element("slice-row").hidden = depth === 1;
}

export function showSlice({ image, range }, result) {
  const { valueAsNumber, max } = element("slice");
  write("slice-value", `${valueAsNumber} of ${max}`);
  drawSlice(element("view"), { image, range, labels: result?.labels, slice: valueAsNumber - 1 });
}

export function readSettings() {
  const threshold = element("automatic").checked ? "auto" : element("threshold").valueAsNumber;
  return { sigma: element("sigma").valueAsNumber, threshold };
}

export function showSettings() {
  write("sigma-value", element("sigma").value);
  if (!element("automatic").checked) write("threshold-value", brief(element("threshold").valueAsNumber));
}

export function showResult(result) {
  write("count", result?.count ?? "–");
  write("count-noun", result?.count === 1 ? "object" : "objects");
  write("time", result ? `${Math.round(result.milliseconds)} ms` : "–");
  element("download").disabled = !result;
  if (!result || !element("automatic").checked) return;
  element("threshold").value = result.threshold;
  write("threshold-value", brief(result.threshold));
}

export function showMemory({ liveBytes, peakBytes }) {
  write("memory", `${brief(liveBytes / 2 ** 20)} MiB held, ${brief(peakBytes / 2 ** 20)} MiB at most`);
}
