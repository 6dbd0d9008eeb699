// The floor, our time and the peer's for the main rows, on a logarithmic axis, as SVG.
import { isSpeedUp } from "../figures.js";
import { formatNumber } from "../report.js";
import { spellName } from "./tables.js";

const ROWS = [
  "gaussian, sigma 2",
  "gaussian, sigma 10",
  "peaks, blurred noise",
  "watershed, a marker per peak",
  "spots, the whole job",
  "label, connectivity 1",
  "median 3^3",
  "distance transform",
  "distance transform, far from any zero",
  "transpose",
  "sum of all",
];
const [WIDTH, LEFT, RIGHT, LINE] = [900, 290, 720, 22];
const COLOURS = { floor: "#9aa0a6", voxkiln: "#0b62c4", peer: "#d9730d" };

const text = (x, y, words, attributes = "") =>
  `<text x="${x}" y="${y}" ${attributes}>${words.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;
const line = (x1, y1, x2, y2, colour) => `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${colour}"/>`;
const mark = (kind, x, y) =>
  kind === "floor"
    ? `<rect x="${x - 1.5}" y="${y - 7}" width="3" height="14" fill="${COLOURS.floor}"/>`
    : `<circle cx="${x}" cy="${y}" r="5" fill="${COLOURS[kind]}"/>`;

/** A peer that ran on a smaller volume is scaled to ours. */
function pointsOf({ name, timing, floor, peer, figures }) {
  const speedUp = figures.find(isSpeedUp).value;
  const times = { floor: floor.milliseconds, peer: timing.median * speedUp, voxkiln: timing.median };
  return { name: spellName(name), times, verdict: `${formatNumber(Number(speedUp.toPrecision(2)))}× ${peer.name}` };
}

function drawPanel({ machine, plan, rows }, top) {
  const points = ROWS.map((name) => pointsOf(rows.get(name)));
  const powers = points.flatMap(({ times }) => Object.values(times).map(Math.log10));
  const [least, most] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const xOf = (time) => Math.round(LEFT + ((Math.log10(time) - least) / (most - least)) * (RIGHT - LEFT));
  const bottom = top + (points.length + 0.7) * LINE;
  const ticks = Array.from({ length: most - least + 1 }, (_, step) => 10 ** (least + step));
  const title = `${machine.device.replace(/^\S+ | \(.*/g, "")}, ${plan.cube[0]}³ voxels`;
  return [
    text(12, top, title, 'font-weight="bold"'),
    ...ticks.flatMap((time) => [
      line(xOf(time), top + 10, xOf(time), bottom, "#e8eaed"),
      text(xOf(time), bottom + 14, time < 1000 ? `${time} ms` : `${time / 1000} s`, 'text-anchor="middle"'),
    ]),
    ...points.flatMap(({ name, times, verdict }, place) => {
      const y = top + (place + 1) * LINE;
      return [
        text(LEFT - 14, y + 4, name, 'text-anchor="end"'),
        line(xOf(times.floor), y, xOf(Math.max(times.peer, times.voxkiln)), y, "#c4c7c5"),
        ...Object.entries(times).map(([kind, time]) => mark(kind, xOf(time), y)),
        text(RIGHT + 18, y + 4, verdict),
      ];
    }),
  ];
}

export const chartedRowsOf = (run) => ROWS.filter((name) => run?.rows.has(name));

export function drawChart(runs) {
  if (runs.some((run) => chartedRowsOf(run).length < ROWS.length))
    throw new Error(`The chart would be out of date. It needs these from both CUDA and the CPU: ${ROWS.join("; ")}`);
  const panelHeight = (ROWS.length + 3.5) * LINE;
  const height = 40 + runs.length * panelHeight;
  const legend = Object.keys(COLOURS).flatMap((kind, place) => [
    mark(kind, LEFT + 110 * place, 18),
    text(LEFT + 110 * place + 12, 22, kind),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13">`,
    "<title>The times of voxkiln and its peers, and their floors. Left is faster.</title>",
    `<rect width="${WIDTH}" height="${height}" fill="white"/>`,
    ...legend,
    ...runs.flatMap((run, place) => drawPanel(run, 52 + place * panelHeight)),
    "</svg>\n",
  ].join("\n");
}
