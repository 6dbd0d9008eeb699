// Checks of the whole job's { labels, objects }. Each gives { passed, detail }.
import { percent } from "./arrays.js";

// Two float32 blurs round differently. That can swap the numbers of two objects, and move a peak or an outline a little.
const MOST_COUNT_ERROR = 0.001;
const MOST_DIFFERING_FOREGROUND = 0.001;
const LEAST_EQUAL_ROWS = 0.5;
const TABLE_TOLERANCE = 1e-9;

function labelsAtPeaks({ peak_z, peak_y, peak_x }, { data, shape: [, height, width] }) {
  return peak_x.map((x, row) => data[(peak_z[row] * height + peak_y[row]) * width + x]);
}

/** `partners[label]` is their label for one of ours. Flags those of our objects whose voxels are not the partner's. */
function compareOutlines(ours, theirs, partners) {
  const isMoved = new Uint8Array(partners.length);
  const movedPartners = new Set();
  let [foreground, differing] = [0, 0];
  for (let i = 0; i < ours.length; i++) {
    if (theirs[i] !== 0) foreground++;
    if (partners[ours[i]] === theirs[i]) continue;
    differing++;
    isMoved[ours[i]] = 1;
    movedPartners.add(theirs[i]);
  }
  return { foreground, differing, hasMoved: (label) => isMoved[label] || movedPartners.has(partners[label]) };
}

function wrongColumns(ours, theirs, labels, partners) {
  const agrees = (name, label) => {
    const [own, other] = [Number(ours[name][label - 1]), Number(theirs[name]?.[partners[label] - 1])];
    if (name.startsWith("peak_")) return Math.abs(own - other) <= 1;
    return Math.abs(own - other) <= TABLE_TOLERANCE * Math.max(Math.abs(other), 1);
  };
  return Object.keys(ours).filter((name) => name !== "label" && !labels.every((label) => agrees(name, label)));
}

/** Pairs each of our objects with the one under its peak. Pairs with the same voxels must agree in every column. */
export function hasSameObjects(ours, theirs, countError = MOST_COUNT_ERROR) {
  const [count, expected] = [ours, theirs].map(({ objects }) => objects.label.length);
  const underPeaks = labelsAtPeaks(ours.objects, theirs.labels).map((label) => label || -1);
  const partners = Int32Array.from([0, ...underPeaks]);
  const { foreground, differing, hasMoved } = compareOutlines(ours.labels.data, theirs.labels.data, partners);
  const unmoved = ours.objects.label.filter((label) => !hasMoved(label));
  const wrong = wrongColumns(ours.objects, theirs.objects, unmoved, partners);
  return {
    passed:
      count > 0 &&
      Math.abs(count - expected) <= countError * expected &&
      differing <= MOST_DIFFERING_FOREGROUND * foreground &&
      unmoved.length >= LEAST_EQUAL_ROWS * count &&
      wrong.length === 0,
    detail: [
      `${count} objects against ${expected}, in ${percent(foreground / theirs.labels.data.length)} of the voxels`,
      `${percent(differing / foreground)} of those differ (at most ${percent(MOST_DIFFERING_FOREGROUND)} may)`,
      `${unmoved.length} have equal outlines, and ${wrong.length > 0 ? `differ in ${wrong.join(", ")}` : "equal rows"}`,
    ].join("; "),
  };
}

/** Without a reference: each object holds its peak, and the voxels and intensity that the table gives it. */
export function isSelfConsistent({ labels, objects, count }, image) {
  const [voxels, sums] = [new Int32Array(count + 1), new Float64Array(count + 1)];
  for (let i = 0; i < image.length; i++) {
    voxels[labels.data[i]]++;
    sums[labels.data[i]] += image[i];
  }
  const underPeaks = labelsAtPeaks(objects, labels);
  const consistent = objects.label.filter(
    (label, row) =>
      underPeaks[row] === label &&
      objects.voxel_count[row] === voxels[label] &&
      Number(objects.intensity_sum[row]) === sums[label],
  );
  const hasNoStrays = voxels.reduce((sum, own) => sum + own) === image.length;
  return {
    passed: count > 0 && consistent.length === count && hasNoStrays,
    detail: `self-consistency only: ${consistent.length} of ${count} objects match their peak, size and sum`,
  };
}
