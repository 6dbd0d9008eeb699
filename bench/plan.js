// The shapes of a run.
const GPU = { side: 512, oddShape: [301, 509, 1021] };
const CPU = { side: 256, oddShape: [151, 253, 439] };

export const cubeOf = (side) => [side, side, side];
export const voxelsIn = (shape) => shape.reduce((product, length) => product * length, 1);
export const describeShape = (shape) => shape.join("x");

export function planFor(device, size) {
  const isGpu = device.kind !== "cpu";
  const standard = isGpu ? GPU : CPU;
  const side = size ?? standard.side;
  return {
    isGpu,
    /** Picks a target by the kind of device. */
    pick: (targets) => targets[device.kind],
    standardCube: cubeOf(standard.side),
    cube: cubeOf(side),
    // scikit-image would take minutes on a GPU's cube.
    scikitCube: cubeOf(isGpu ? side >> 1 : side),
    oddShape: standard.oddShape.map((length) => Math.round((length * side) / standard.side) | 1),
  };
}
