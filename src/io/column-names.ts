/** One vocabulary for all formats, and names that each format can spell. */

export const COORDINATES = ["x", "y", "z"];
export const NORMALS = ["nx", "ny", "nz"];
export const COLOURS = ["red", "green", "blue"];
export const VOCABULARY = [...COORDINATES, ...NORMALS, ...COLOURS, "alpha", "curvature", "intensity"];

/** Spellings in lower case without separators, then their meanings. They count only if all of a row are there. */
const SYNONYMS: [spellings: string[], meanings: string[]][] = [
  ...VOCABULARY.map((name): [string[], string[]] => [[name], [name]]),
  [["normalx", "normaly", "normalz"], NORMALS],
  [
    ["r", "g", "b", "a"],
    [...COLOURS, "alpha"],
  ],
  [["r", "g", "b"], COLOURS],
  [["diffusered", "diffusegreen", "diffuseblue"], COLOURS],
  [["scalarintensity"], ["intensity"]],
];

export function looseSpelling(name: string): string {
  return name.toLowerCase().replace(/[\s_.]/g, "");
}

/** The names in the shared vocabulary where they have a place in it, and all different. */
export function standardNames(stated: readonly string[]): string[] {
  const names = [...stated];
  const loose = stated.map(looseSpelling);
  for (const [spellings, meanings] of SYNONYMS) {
    const places = spellings.map((spelling) => loose.indexOf(spelling));
    if (places.includes(-1) || meanings.some((name) => names.includes(name))) continue;
    for (const [index, place] of places.entries()) names[place] = meanings[index];
  }
  return distinctNames(names);
}

/** Numbers the second and later uses of a name. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  const uses = new Map<string, number>();
  return names.map((name) => {
    let use = (uses.get(name) ?? 0) + 1;
    while (use > 1 && taken.has(`${name}_${use}`)) use++;
    uses.set(name, use);
    return use > 1 ? `${name}_${use}` : name;
  });
}

/** Drops accents, and puts `_` for the characters that are `forbidden`: by default, all but ASCII without spaces. */
export function asciiName(name: string, forbidden = /[^!-~]/gu): string {
  return name.normalize("NFD").replace(/\p{M}/gu, "").replace(forbidden, "_") || "_";
}

/** Respells the names of columns, and adds to `losses` those that changed. */
export function respell<C extends { name: string }>(
  columns: readonly C[],
  losses: string[],
  spell: (name: string) => string = asciiName,
): C[] {
  const names = distinctNames(columns.map(({ name }) => spell(name)));
  return columns.map((column, place) => {
    if (names[place] !== column.name) losses.push(`the name "${column.name}" (written as ${names[place]})`);
    return { ...column, name: names[place] };
  });
}
