import { realpathSync, statSync } from "node:fs";

/** Recognises a command's inputs under any of their names. */
export class InputFiles {
  readonly #identities: ReadonlySet<string>;

  constructor(paths: readonly string[]) {
    this.#identities = new Set(paths.flatMap(identitiesOf));
  }

  includes(path: string): boolean {
    return identitiesOf(path).some((identity) => this.#identities.has(identity));
  }
}

function identitiesOf(path: string): string[] {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    // Some network drives give every file the number 0.
    return [ino === 0n ? realpathSync.native(path) : `${dev}:${ino}`];
  } catch {
    // What cannot be reached cannot be replaced either, and reading it will say why.
    return [];
  }
}
