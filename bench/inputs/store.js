import { describeShape } from "../plan.js";

/** Names an input, which `make(scope, shape)` will build when a row first needs it. */
export function input(make, shape) {
  return { key: `${make.name} ${describeShape(shape)}`, make: (scope) => make(scope, shape) };
}

/** Makes each input once, and frees it after its last use. An input is a device array, or an object of them. */
export class InputStore {
  #device;
  #made = new Map();

  constructor(device) {
    this.#device = device;
  }

  async get(inputs = {}) {
    const values = {};
    for (const [name, { key, make }] of Object.entries(inputs)) {
      if (!this.#made.has(key)) this.#made.set(key, await this.#build(make));
      values[name] = this.#made.get(key);
    }
    return values;
  }

  keepOnly(inputsOfRows) {
    const needed = new Set(inputsOfRows.flatMap((inputs = {}) => Object.values(inputs).map(({ key }) => key)));
    for (const [key, value] of this.#made) {
      if (needed.has(key)) continue;
      for (const array of arraysIn(value)) array.dispose();
      this.#made.delete(key);
    }
  }

  async #build(make) {
    const scope = this.#device.scope();
    try {
      const value = await make(scope);
      for (const array of arraysIn(value)) scope.keep(array);
      return value;
    } finally {
      scope.dispose();
    }
  }
}

const arraysIn = (value) => (value.dispose ? [value] : Object.values(value));
