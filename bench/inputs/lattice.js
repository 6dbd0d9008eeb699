// A volume of any size whose objects are known: each cell of a lattice holds one spot, or two that touch.
import { open } from "node:fs/promises";
import { kernel } from "voxkiln";
import { randomFraction } from "./noise.js";

/** No block's side is a multiple of all these, so seams cut through the spots. */
export const CELL = [14, 15, 17];
export const CENTRE = [7, 7, 8];
/** The spots of a pair lie this far from the centre along x. */
const PAIR_OFFSET = 3;
const LIGHT = { BACKGROUND: 100, NOISE: 10, LEAST_HEIGHT: 1200, MORE_HEIGHT: 600, WIDTH: 1.5 };

export const cellCounts = (shape) => shape.map((length, axis) => Math.floor(length / CELL[axis]));

/** Two cells in three hold a pair. The offsets of a cell's spots from its centre along x. */
export const offsetsIn = (cell) => (cell % 3 === 0 ? [0] : [-PAIR_OFFSET, PAIR_OFFSET]);

function spotAt(k, squaredDistance, seed) {
  const height = k.LEAST_HEIGHT + k.MORE_HEIGHT * k.randomFraction(seed, 1);
  return height * Math.exp(-k.float32(squaredDistance) / (2 * k.WIDTH * k.WIDTH));
}

const drawLayer = kernel(
  function drawLayer(k, layer, rows, columns, slab) {
    const [z, y, x] = k.index;
    const [row, column] = [(y / k.CELL[1]) | 0, (x / k.CELL[2]) | 0];
    const cell = (k.int32(layer) * k.int32(rows) + row) * k.int32(columns) + column;
    const [dz, dy, dx] = [z - k.CENTRE[0], (y % k.CELL[1]) - k.CENTRE[1], (x % k.CELL[2]) - k.CENTRE[2]];
    const place = (z * slab.shape[1] + y) * slab.shape[2] + x;
    let light = k.BACKGROUND + 2 * k.NOISE * (k.randomFraction(place, cell) + k.randomFraction(place, cell + 1) - 1);
    if (row < rows && column < columns) {
      const offset = cell % 3 === 0 ? 0 : k.PAIR_OFFSET;
      light += k.spotAt(dz * dz + dy * dy + (dx + offset) * (dx + offset), 2 * cell);
      if (offset > 0) light += k.spotAt(dz * dz + dy * dy + (dx - offset) * (dx - offset), 2 * cell + 1);
    }
    slab.set(z, y, x, light);
  },
  { constants: { CELL, CENTRE, PAIR_OFFSET, ...LIGHT }, helpers: { randomFraction, spotAt } },
);

/** As raw uint16. The depth must be whole cells. */
export async function writeLattice(device, path, shape) {
  const [layers, rows, columns] = cellCounts(shape);
  const slab = device.zeros(shape.with(0, CELL[0]), { dtype: "uint16" });
  const file = await open(path, "w");
  for (let layer = 0; layer < layers; layer++) {
    drawLayer.launch(slab.shape, layer, rows, columns, slab);
    await file.writeFile(await slab.read());
  }
  await file.close();
  slab.dispose();
}
