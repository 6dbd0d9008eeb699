// A small noisy stack of 12 nuclei, the same every time.
const [DEPTH, HEIGHT, WIDTH] = [20, 96, 128];
const CELL = 32;

export function makeSample() {
  let state = 7;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };

  // One nucleus in each cell of a grid, so that none hides another.
  const nuclei = Array.from({ length: (HEIGHT / CELL) * (WIDTH / CELL) }, (_, cell) => ({
    z: 7 + 6 * random(),
    y: CELL * (Math.floor(cell / (WIDTH / CELL)) + 0.25 + 0.5 * random()),
    x: CELL * ((cell % (WIDTH / CELL)) + 0.25 + 0.5 * random()),
    radius: 6 + 3 * random(),
    brightness: 600 + 500 * random(),
  }));

  const data = new Uint16Array(DEPTH * HEIGHT * WIDTH).map((_, voxel) => {
    const [z, y, x] = [Math.floor(voxel / (HEIGHT * WIDTH)), Math.floor(voxel / WIDTH) % HEIGHT, voxel % WIDTH];
    let light = 200;
    for (const nucleus of nuclei) {
      const squaredReach = ((z - nucleus.z) ** 2 + (y - nucleus.y) ** 2 + (x - nucleus.x) ** 2) / nucleus.radius ** 2;
      if (squaredReach < 4) light += nucleus.brightness * Math.exp(-(squaredReach ** 1.5));
    }
    return light + 5 * Math.sqrt(light) * (random() + random() - 1);
  });
  return { data, shape: [DEPTH, HEIGHT, WIDTH], dtype: "uint16", axes: "ZYX", spacing: [0.5, 0.5, 0.5], unit: "µm" };
}
