/**
 * The triangles of each of a cube's 256 cases. Corners are numbered 4z + 2y + x, and a case has the bits of those
 * that are inside. Edge 4c + a leads from corner c up along axis a, where 0 is z.
 */

/** A case's row in the table: the number of triangles, then the three edges of each. */
export const CASE_ROW = 16;

const STEPS = [4, 2, 1];

/** Each face's corners, in the same sense of rotation when seen from outside. */
function cubeFaces(): number[][] {
  return STEPS.flatMap((normal, axis) => {
    const [u, v] = [STEPS[(axis + 1) % 3], STEPS[(axis + 2) % 3]];
    return [[0, u, u + v, v], [0, v, u + v, u].map((corner) => corner + normal)];
  });
}

const edgeBetween = (a: number, b: number): number => 4 * Math.min(a, b) + STEPS.indexOf(a ^ b);

/**
 * The closed lines in which the surface meets the cube's faces. On a face, each run of inside corners is cut off on its
 * own. That depends on the face alone, so the neighbouring cube draws the same lines, in the other direction.
 */
function traceLoops(code: number): number[][] {
  const next = new Map<number, number>();
  for (const face of cubeFaces()) {
    const isInside = (place: number): boolean => ((code >> face[place % 4]) & 1) === 1;
    const edgeAfter = (place: number): number => edgeBetween(face[place % 4], face[(place + 1) % 4]);
    for (let before = 0; before < 4; before++) {
      if (isInside(before) || !isInside(before + 1)) continue;
      let last = before + 1;
      while (isInside(last + 1)) last++;
      next.set(edgeAfter(before), edgeAfter(last));
    }
  }
  const loops: number[][] = [];
  for (const start of next.keys()) {
    const loop = [start];
    for (let edge = next.get(start) as number; edge !== start; edge = next.get(edge) as number) loop.push(edge);
    for (const edge of loop) next.delete(edge);
    loops.push(loop);
  }
  return loops;
}

/** In half voxels. */
function midpoint(edge: number): number[] {
  return STEPS.map((step, axis) => (axis === edge % 4 ? 1 : (edge >> 2) & step ? 2 : 0));
}

/** A diagonal's squared length. One that lies in a face is ruled out, since the neighbouring cube might draw it too. */
function costOfDiagonal(from: number, to: number): number {
  const [a, b] = [midpoint(from), midpoint(to)];
  if (a.some((at, axis) => at !== 1 && at === b[axis])) return Infinity;
  return a.reduce((sum, at, axis) => sum + (at - b[axis]) ** 2, 0);
}

/** The triangles with the shortest diagonals. The side from the loop's last edge to its first has one: each is tried. */
function triangulate(loop: number[]): { edges: number[]; cost: number } {
  let best = { edges: [] as number[], cost: loop.length < 3 ? 0 : Infinity };
  for (let apex = 1; apex < loop.length - 1; apex++) {
    const edges = [loop[0], loop[apex], loop[loop.length - 1]];
    let cost = 0;
    for (const part of [loop.slice(0, apex + 1), loop.slice(apex)]) {
      if (part.length < 3) continue;
      const rest = triangulate(part);
      cost += rest.cost + costOfDiagonal(part[0], part[part.length - 1]);
      edges.push(...rest.edges);
    }
    if (cost < best.cost) best = { edges, cost };
  }
  return best;
}

let table: Int32Array | undefined;

export function caseTable(): Int32Array {
  if (table) return table;
  table = new Int32Array(256 * CASE_ROW);
  for (let code = 0; code < 256; code++) {
    const edges = traceLoops(code).flatMap((loop) => triangulate(loop).edges);
    table.set([edges.length / 3, ...edges], code * CASE_ROW);
  }
  return table;
}
