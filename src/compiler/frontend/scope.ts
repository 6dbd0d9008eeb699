import type { Term } from "./terms.js";

/** What can be assigned to: a variable, an element or a field. */
export interface Place {
  get(): Term;
  set(term: Term): void;
}

export type Binding = { readonly term: Term } | Place;

export class Scope {
  /** Most scopes are of a branch or an iteration that declares nothing. */
  #bindings: Map<string, Binding> | undefined;
  readonly #parent: Scope | undefined;

  constructor(parent?: Scope) {
    this.#parent = parent;
  }

  define(name: string, binding: Binding): void {
    this.#bindings ??= new Map();
    this.#bindings.set(name, binding);
  }

  find(name: string): Binding | undefined {
    let binding: Binding | undefined;
    for (let scope: Scope | undefined = this; scope && !binding; scope = scope.#parent) {
      binding = scope.#bindings?.get(name);
    }
    return binding;
  }
}
