/** Supplies `Symbol.dispose` where the engine lacks it, as the symbol that bundlers fall back on for `using`. */
if (!Symbol.dispose) Object.defineProperty(Symbol, "dispose", { value: Symbol.for("Symbol.dispose") });
