import { fromPoints } from "./host-arrays.js";

/** A mask of one corridor, a voxel wide, that winds from the first voxel through every other row of every other slice. */
export function windingCorridor(side) {
  const last = side - 1 - ((side - 1) % 2);
  const turn = (at) => (at % 4 === 1 ? last : 0);
  return fromPoints([side, side, side], "bool", ([z, y, x]) => {
    if (Math.max(z, y, x) > last) return false;
    if (z % 2 === 0) return y % 2 === 0 || x === turn(y);
    return y === turn(z) && x === (z % 4 === 1 ? turn(last + 1) : 0);
  });
}
