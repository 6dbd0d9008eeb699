import type { Term } from "./terms.js";

/** What can be assigned to: a variable, an element or a field. */
export interface Place {
  get(): Term;
  set(term: Term): void;
}

export type Binding = { readonly term: Term } | Place;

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
