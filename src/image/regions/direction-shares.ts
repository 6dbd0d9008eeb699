/** How much of all orientations each of a few directions stands for: its cell in their Voronoi diagram on the sphere. */

type Vector = readonly number[];

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a: Vector, b: Vector): Vector =>
  [0, 1, 2].map((axis) => a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3]);
const plus = (a: Vector, factor: number, b: Vector): Vector => a.map((part, axis) => part + factor * b[axis]);
const toUnit = (a: Vector): Vector => a.map((part) => part / Math.hypot(...a));

/** The part of a convex polygon on the side of a plane through 0 that `normal` points to. */
function clip(corners: readonly Vector[], normal: Vector): Vector[] {
  return corners.flatMap((corner, place) => {
    const next = corners[(place + 1) % corners.length];
    const [own, other] = [dot(corner, normal), dot(next, normal)];
    const crossing = own < 0 === other < 0 ? [] : [plus(corner, own / (own - other), plus(next, -1, corner))];
    return own < 0 ? crossing : [corner, ...crossing];
  });
}

function solidAngleOfCell(site: Vector, sites: readonly Vector[]): number {
  const across = toUnit(cross(site, Math.abs(site[0]) < 0.5 ? [1, 0, 0] : [0, 1, 0]));
  const up = cross(site, across);
  // With the three axes among the sites, no cell reaches as far as the sides of this square in the tangent plane.
  const square = [plus(site, 3, across), plus(site, 3, up), plus(site, -3, across), plus(site, -3, up)];
  const corners = sites.reduce((cell, rival) => clip(cell, plus(site, -1, rival)), square).map(toUnit);
  // A fan of triangles, each by Van Oosterom and Strackee, IEEE Trans. Biomed. Eng. 30(2), 1983.
  return corners.reduce((angle, a, place) => {
    const b = corners[(place + 1) % corners.length];
    return angle + 2 * Math.atan2(dot(site, cross(a, b)), 1 + dot(site, a) + dot(site, b) + dot(a, b));
  }, 0);
}

/** Shares that add up to 1, for vectors that each stand for their opposite too, and that include the axes. */
export function directionShares(vectors: readonly Vector[], ndim: number): number[] {
  if (ndim === 1) return [1];
  const units = vectors.map(toUnit);
  const sites = units.flatMap((unit) => [unit, unit.map((part) => -part)]);
  if (ndim === 3) return units.map((unit) => solidAngleOfCell(unit, sites) / (2 * Math.PI));
  return units.map((unit) => {
    // On a circle, a cell reaches half way to the next site on either side.
    const turns = sites.map((site) => Math.atan2(cross(unit, site)[0], dot(unit, site)));
    const gap = (side: number): number => Math.min(...turns.map((turn) => (side * turn > 0 ? side * turn : Infinity)));
    return (gap(1) + gap(-1)) / (2 * Math.PI);
  });
}
