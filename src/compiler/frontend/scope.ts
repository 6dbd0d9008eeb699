import type { Variable } from "../ir.js";
import type { Term } from "./terms.js";

/** A name that is assigned more than once. `key` identifies it from one round of type inference to the next. */
export interface Mutable {
  readonly variable: Variable;
  readonly key: string;
}

export type Binding = { readonly term: Term } | Mutable;

export class Scope {
  readonly #bindings = new Map<string, Binding>();
  readonly #parent: Scope | undefined;

  constructor(parent?: Scope) {
    this.#parent = parent;
  }

  define(name: string, binding: Binding): void {
    this.#bindings.set(name, binding);
  }

  find(name: string): Binding | undefined {
    return this.#bindings.get(name) ?? this.#parent?.find(name);
  }
}
