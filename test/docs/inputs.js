// The files that each page expects its reader to have. A page that is not listed, such as a tutorial, starts with none.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeImage, writePoints } from "voxkiln/io";
import { packBalls, scanOf } from "../support/ball-pack.js";
import { spotsInNoise, uniformNoise } from "../support/generators.js";

const CALIBRATION = { spacing: [0.4, 0.1, 0.1], unit: "µm" };

/** Two spots in a stack, which is repeated along the `leading` axes. */
function stack(leading = {}, shape = [16, 48, 64]) {
  const spots = [
    { centre: [8, 14, 16], radius: 5, height: 1000 },
    { centre: [7, 30, 44], radius: 5, height: 800 },
  ];
  const { data } = spotsInNoise(shape, { seed: 1, spots, background: 100, noise: 5 });
  const copies = Object.values(leading).reduce((product, length) => product * length, 1);
  return {
    data: Uint16Array.from({ length: copies * data.length }, (_, at) => data[at % data.length]),
    shape: [...Object.values(leading), ...shape],
    axes: `${Object.keys(leading).join("")}ZYX`,
    ...CALIBRATION,
  };
}

/** A rough slope with a point every 0.1. */
function cloud(origin = [0, 0, 0]) {
  const side = 40;
  const { data: roughness } = uniformNoise([side * side], { seed: 1 });
  const points = Array.from(roughness, (rise, point) => {
    const [x, y] = [0.1 * (point % side), 0.1 * Math.floor(point / side)];
    return [x, y, 0.2 * x + 0.02 * rise].map((at, axis) => at + origin[axis]);
  });
  return { positions: Float64Array.from(points.flat()) };
}

const image =
  (...layout) =>
  (path) =>
    writeImage(path, stack(...layout));
const sand = (path) => writeImage(path, { ...scanOf(packBalls(6, 1), { noise: 100 }), spacing: [2, 2, 2], unit: "µm" });
const scan = (path) => writePoints(path, cloud());

function labels(path) {
  const source = stack();
  return writeImage(path, { ...source, data: source.data.map((value) => value > 400) });
}

async function slices(folder) {
  const { data, shape } = stack();
  const area = shape[1] * shape[2];
  mkdirSync(folder);
  for (let z = 0; z < shape[0]; z++) {
    await writeImage(join(folder, `s${z}.tif`), { data: data.slice(z * area, (z + 1) * area), shape: shape.slice(1) });
  }
}

/** We write no LAZ, and a file's content decides its format, so a LAS file serves under that name. */
async function survey(path) {
  await writePoints(`${path}.las`, cloud([4684683, 512000, 300]));
  renameSync(`${path}.las`, path);
}

const result = async (path, reader) => {
  await image()(reader.path("analysed.tif"));
  await reader.shell(`voxkiln spots analysed.tif --sigma 2 -o "${path}"`);
};

const INPUTS = {
  "README.md": { "stack.tif": image(), "sand.tif": sand, "scan.ply": scan },
  "docs/command-line.md": {
    "embryo.tif": image(),
    "sand.tif": sand,
    "scan.ply": scan,
    slices,
    "movie.tif": image({ T: 2, C: 2 }, [40, 48, 256]),
    "survey.laz": survey,
    "cells.tif": image({ C: 2 }),
  },
  "docs/fft.md": { "t0.tif": image(), "t1.tif": image() },
  "docs/files.md": { "cells.tif": image({ C: 2 }) },
  "docs/images.md": { "sand.tif": sand },
  "docs/large-volumes.md": { "brain.ome.zarr": image(), "liver.tif": image() },
  "docs/library.md": { "stack.tif": image(), "t0.tif": image(), "t1.tif": image() },
  "docs/point-files.md": { "survey.laz": survey, "sand.tif": sand },
  "docs/points.md": { "tile.laz": survey },
  "docs/troubleshooting.md": {
    "stack.tif": image(),
    "channels.tif": image({ C: 2 }),
    "cells.czi": (path) => writeFileSync(path, "ZISRAWFILE".padEnd(64, "\0")),
  },
  "docs/viewer.md": {
    results: result,
    "stack.tif": image(),
    "cells.tif": image({ C: 2 }),
    "nuclei.tif": labels,
    "scan.ply": scan,
    "clean.ply": scan,
  },
};

export async function writeInputs(page, reader) {
  for (const [name, write] of Object.entries(INPUTS[page] ?? {})) await write(reader.path(name), reader);
}
