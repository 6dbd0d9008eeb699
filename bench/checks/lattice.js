// Checks a result folder against the objects that were drawn.
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { readImage } from "voxkiln/io";
import { CELL, CENTRE, cellCounts, offsetsIn } from "../inputs/lattice.js";
import { voxelsIn } from "../plan.js";

async function* objectsIn(folder) {
  let columns;
  for await (const line of createInterface({ input: createReadStream(join(folder, "objects.csv")) })) {
    const cells = line.split(",");
    if (columns) yield columns.map((column) => Number(cells[column]));
    else columns = ["label", "voxel_count", "peak_z", "peak_y", "peak_x"].map((name) => cells.indexOf(name));
  }
}

/** The number of the drawn spot within a voxel of `peak`, or -1. */
function spotNear(peak, counts) {
  const cell = peak.reduce((place, at, axis) => place * counts[axis] + Math.floor(at / CELL[axis]), 0);
  const [dz, dy, dx] = peak.map((at, axis) => (at % CELL[axis]) - CENTRE[axis]);
  const side = offsetsIn(cell).findIndex((offset) => Math.max(...[dz, dy, dx - offset].map(Math.abs)) <= 1);
  return side < 0 ? -1 : 2 * cell + side;
}

/** Each spot must have one row. In the last slices, the labels must have the sizes that the table gives them. */
export async function hasLatticeObjects(folder, labelFile, shape) {
  const counts = cellCounts(shape);
  const lastLayer = shape[0] - CELL[0];
  const { data: labels } = await readImage(join(folder, labelFile), { region: { z: [lastLayer, shape[0]] } });
  const sizes = new Map();
  for (const label of labels) if (label !== 0) sizes.set(label, (sizes.get(label) ?? 0) + 1);

  const found = new Set();
  let [rows, wrongSizes, drawn] = [0, 0, 0];
  for await (const [label, size, ...peak] of objectsIn(folder)) {
    rows++;
    found.add(spotNear(peak, counts));
    if (sizes.get(label) !== (peak[0] >= lastLayer ? size : undefined)) wrongSizes++;
  }
  found.delete(-1);
  for (let cell = 0; cell < voxelsIn(counts); cell++) drawn += offsetsIn(cell).length;
  return {
    passed: found.size === drawn && rows === drawn && wrongSizes === 0,
    detail: `${found.size} of ${drawn} spots among ${rows} objects; ${wrongSizes} sizes differ in the last slices`,
  };
}
