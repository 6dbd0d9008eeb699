/**
 * Joins runs into connected components. If two runs touch, the one that starts later does so with its first voxel, so
 * each run need only look around that.
 */
import { countUp } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import { scanInPlace } from "../../array/scan.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { findRoot, unite } from "../union-find.js";
import { asVolume, unravel } from "../volume.js";
import { type Objects, type RunIndex, type Runs, runAt } from "./runs.js";

const joinRuns = libraryKernel(
  function joinRuns(k, image: In<DType, 3>, firsts: In<"int32">, parents: Out<"int32">, ...index: RunIndex) {
    const [foreground, starts] = index;
    const [depth, height, width] = image.shape;
    const first = firsts[k.index[0]];
    const [z, y, x] = k.unravel(first, image.shape);
    const isSet = (bits: In<"uint32">, voxel: number): boolean => ((bits[voxel >> 5] >>> (voxel & 31)) & 1) !== 0;
    const matches = (voxel: number): boolean =>
      image.dtype === "bool" ? isSet(foreground, voxel) : image[voxel] === image[first];
    /** A matching neighbour in another row, or -1. */
    const touch = (dz: number, dy: number): number => {
      const isInside = k.uint32(z + dz) < k.uint32(depth) && k.uint32(y + dy) < k.uint32(height);
      const across = isInside ? first + (dz * height + dy) * width : first;
      const aslant = k.connectivity > Math.abs(dz) + Math.abs(dy) ? across - k.int32(x > 0) : across;
      const [isAcross, isAslant] = [matches(across), matches(aslant)];
      return isInside && isAcross ? across : isInside && isAslant ? aslant : -1;
    };

    let root = k.index[0] + 1;
    const join = (voxel: number): void => {
      if (voxel >= 0) root = k.unite(parents, root, k.runAt(voxel, ...index));
    };
    const alongZ = [touch(-1, 0), touch(1, 0)];
    const alongY = [touch(0, -1), touch(0, 1)];
    join(alongZ[0]);
    join(alongY[0]);
    // Of two runs that start side by side, the later one joins them.
    for (const [voxel, step] of [
      [alongY[1], width],
      [alongZ[1], height * width],
    ]) {
      if (voxel !== first + step || !isSet(starts, voxel)) join(voxel);
    }
    if (k.connectivity === 1) return;
    // A run in a diagonal row is already joined through a match in either row between.
    for (let corner = 0; corner < 4; corner++) {
      const [up, down] = [corner >> 1, corner & 1];
      if (alongZ[up] < 0 && alongY[down] < 0) join(touch(2 * up - 1, 2 * down - 1));
    }
  },
  { constants: { connectivity: 1 }, helpers: { unravel, runAt, findRoot, unite } },
);

const flagRoots = libraryKernel(function flagRoots(k, parents: In<"int32">, flags: Out<"int32">) {
  const [run] = k.index;
  flags[run] = k.int32(parents[run] === run);
});

const numberRuns = libraryKernel(
  function numberRuns(k, parents: Out<"int32">, numbers: In<"int32">, owners: Out<"int32">) {
    const [run] = k.index;
    owners[run] = numbers[k.findRoot(parents, run)];
  },
  { helpers: { findRoot } },
);

/** The components of equal value, numbered in the C order of their first voxels. */
export async function connectRuns(work: Workspace, runs: Runs, connectivity: number): Promise<Objects> {
  const { image, firsts, index } = runs;
  const length = firsts.size + 1;
  using parents = countUp(work.device, 0, length);
  joinRuns.with({ connectivity }).launch(firsts.shape, asVolume(image), firsts, parents, ...index);
  using numbers = work.empty([length + 1], "int32");
  flagRoots.launch([length], parents, numbers);
  scanInPlace(numbers);
  const owners = work.empty([length], "int32");
  numberRuns.launch([length], parents, numbers, owners);
  const [roots] = await numbers.readRange(work.operation, length, 1);
  return { ...runs, owners, count: roots - 1 };
}
