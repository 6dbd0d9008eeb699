/** Drops blobs that lie mostly inside larger ones. It works on the host, on the short list of blobs. */

export interface Ball {
  /** In the unit of the radii. */
  readonly centre: readonly number[];
  /** Per axis. Balls of one scale share this list, and the last radius says which of two is larger. */
  readonly radii: readonly number[];
}

/** The share of a ball of radius `r`, at most 1, that lies in a unit ball whose centre is `d` away. */
function coveredShare(d: number, r: number, ndim: number): number {
  if (d >= 1 + r) return 0;
  if (d <= 1 - r) return 1;
  // The lens is two caps, cut off by the plane in which the surfaces meet.
  const toPlane = (d * d + 1 - r * r) / (2 * d);
  const cap = (cosine: number): number => {
    const c = Math.min(Math.max(cosine, -1), 1);
    return ndim === 2 ? (Math.acos(c) - c * Math.sqrt(1 - c * c)) / Math.PI : ((1 - c) ** 2 * (2 + c)) / 4;
  };
  return cap((d - toPlane) / r) + cap(toPlane) / r ** (ndim === 2 ? 2 : 3);
}

/** Cells as wide as two of its balls, so that all that can touch a smaller ball lie in two cells per axis. */
class Grid {
  readonly #cells = new Map<number, Ball[]>();
  readonly #radii: readonly number[];

  constructor(radii: readonly number[]) {
    this.#radii = radii;
  }

  add(ball: Ball): void {
    const key = this.#keyOf(ball, 0, 0);
    const cell = this.#cells.get(key);
    if (cell) cell.push(ball);
    else this.#cells.set(key, [ball]);
  }

  covers(ball: Ball, overlap: number): boolean {
    const radii = this.#radii;
    const ndim = radii.length;
    const r = ball.radii[ndim - 1] / radii[ndim - 1];
    for (let corner = 0; corner < 1 << ndim; corner++) {
      for (const { centre } of this.#cells.get(this.#keyOf(ball, -0.5, corner)) ?? []) {
        let squared = 0;
        for (let axis = 0; axis < ndim; axis++) squared += ((centre[axis] - ball.centre[axis]) / radii[axis]) ** 2;
        if (coveredShare(Math.sqrt(squared), r, ndim) > overlap) return true;
      }
    }
    return false;
  }

  /** A hash, since cells that share a key only cost a few more comparisons. */
  #keyOf({ centre }: Ball, shift: number, corner: number): number {
    let key = 0;
    for (let axis = 0; axis < centre.length; axis++) {
      const cell = Math.floor(centre[axis] / (4 * this.#radii[axis]) + shift) + ((corner >> axis) & 1);
      key = (Math.imul(key, 1_000_003) + cell) & (2 ** 30 - 1);
    }
    return key;
  }
}

/**
 * From the largest down, and of equal ones from the last, a ball is dropped if more than `overlap` of it lies in one
 * that was kept. The rest stay in their order.
 */
export function prune<B extends Ball>(balls: readonly B[], overlap: number): readonly B[] {
  if (overlap >= 1) return balls;
  const size = ({ radii }: Ball): number => radii[radii.length - 1];
  const grids = new Map<readonly number[], Grid>();
  const kept = new Set<B>();
  for (const ball of balls.toReversed().sort((a, b) => size(b) - size(a))) {
    if ([...grids.values()].some((grid) => grid.covers(ball, overlap))) continue;
    if (!grids.has(ball.radii)) grids.set(ball.radii, new Grid(ball.radii));
    grids.get(ball.radii)?.add(ball);
    kept.add(ball);
  }
  return balls.filter((ball) => kept.has(ball));
}
