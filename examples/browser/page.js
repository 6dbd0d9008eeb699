// The page's elements, and what they show. Names and units come from files, so they are only ever set as text.
import { drawSlice } from "./slice-view.js";

export const element = (id) => document.getElementById(id);

const brief = (value) => (Number.isFinite(value) ? String(Number(value.toPrecision(4))) : "–");

// Thresholds mostly lie far below the brightest voxel, so the slider, which runs from 0 to 1, is finer at its low end.
const levelAt = (position, [least, greatest]) => least + position ** 2 * (greatest - least);
const positionOf = (level, [least, greatest]) => Math.sqrt(Math.max(level - least, 0) / (greatest - least));

function write(id, text) {
  element(id).textContent = text;
}

export function showError(error) {
  write("error", error?.message ?? "");
}

export function showDevice(device) {
  write("device", device ? `${device.id}: ${device.name} (${device.details})` : "None");
}

export function showStack({ name, image, channels, channel }) {
  const size = (lengths) => lengths.toReversed().map(brief).join(" × ");
  const voxel = image.spacing && `${size(image.spacing)} ${image.unit ?? "units"} per voxel`;
  write("caption", [name, `${image.shape.toReversed().join(" × ")} ${image.dtype}`, voxel].filter(Boolean).join(" · "));

  element("channel").replaceChildren(...Array.from({ length: channels }, (_, index) => new Option(index)));
  element("channel").selectedIndex = channel;
  element("channel-row").hidden = channels === 1;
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

export function readSettings({ range }) {
  const threshold = element("automatic").checked ? "auto" : levelAt(element("threshold").valueAsNumber, range);
  return { sigma: element("sigma").valueAsNumber, threshold };
}

export function showSettings({ sigma, threshold }) {
  write("sigma-value", sigma);
  if (threshold !== "auto") showThreshold(threshold);
}

function showThreshold(level) {
  write("threshold-value", brief(level));
  element("threshold").setAttribute("aria-valuetext", brief(level));
}

export function showResult({ range }, result) {
  write("count", result?.count ?? "–");
  write("count-noun", result?.count === 1 ? "object" : "objects");
  write("time", result ? `${Math.round(result.milliseconds)} ms` : "–");
  element("download").disabled = !result;
  if (!result || !element("automatic").checked) return;
  element("threshold").value = positionOf(result.threshold, range);
  showThreshold(result.threshold);
}

export function showMemory({ liveBytes, peakBytes }) {
  write("memory", `${brief(liveBytes / 2 ** 20)} MiB, peak ${brief(peakBytes / 2 ** 20)} MiB`);
}
