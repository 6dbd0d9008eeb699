/** Finds x, y and z among the names of a header row. */

/** Each is three patterns for x, y and z. */
const SPELLINGS = [
  [/^x$/, /^y$/, /^z$/],
  [/^(x|e|east|easting)$/, /^(y|n|north|northing)$/, /^(z|h|u|up|elev|elevation|height|alt|altitude|depth)$/],
  [/^(lon|lng|long|longitude)$/, /^(lat|latitude)$/, /^(z|h|elev|elevation|height|alt|altitude|depth)$/],
  // ParaView
  [/^points[:_]0$/, /^points[:_]1$/, /^points[:_]2$/],
];

/** What stands beside an axis's letter in the name of something that is no position. */
const NO_POSITION = /^[_ .]?(n|norm|normal|normals|v|vel|velocity|d|a|acc|size|scale)[_ .]?$/;

const LETTERS = [..."xyz"].map((axis) => new RegExp(`(^|[_ .])${axis}($|[_ .])`));

/** In lower case, and without a unit. */
function bare(name: string): string {
  return name
    .slice(0, 100)
    .toLowerCase()
    .replace(/[([/].*/s, "")
    .trim();
}

/** Whether three names rule out x, y and z in that order, as "id", "x" and "y" do. */
export function contradictsOrder(stated: readonly string[]): boolean {
  return stated.some((name, place) =>
    [...SPELLINGS, LETTERS].some((patterns) =>
      patterns.some((pattern, axis) => axis !== place && pattern.test(bare(name))),
    ),
  );
}

/** The places of x, y and z, under names such as "X", "Easting (m)" or "centroid_x". */
export function findCoordinates(stated: readonly string[]): number[] | undefined {
  const exact = [..."xyz"].map((axis) => stated.indexOf(axis));
  if (!exact.includes(-1)) return exact;
  const names = stated.map(bare);
  for (const patterns of SPELLINGS) {
    const places = patterns.map((pattern) => names.findIndex((name) => pattern.test(name)));
    if (!places.includes(-1)) return places;
  }
  const known = new Set(names);
  for (const name of names) {
    for (const { index } of name.matchAll(/x/g)) {
      const [before, after] = [name.slice(0, index), name.slice(index + 1)];
      const triple = [..."xyz"].map((axis) => before + axis + after);
      if (triple.every((each) => known.has(each)) && !NO_POSITION.test(before + after))
        return triple.map((each) => names.indexOf(each));
    }
  }
  return undefined;
}
