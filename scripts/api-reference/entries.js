// Asks TypeScript what each entry point exports, and gives that as plain data.
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { API, ModuleKind, SymbolFlags } from "typescript/sync";
import { isOptional, isOwn, parameterName, TypePrinter } from "./type-text.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const COMPILER_OPTIONS = { module: ModuleKind.NodeNext, strict: true, types: [] };
/** Symbols, private fields, and what every object has. */
const COMMON_MEMBERS = /^(__@|#|toString$)/;

/**
 * A list of `{ specifier, entries }`. Each entry has `kind`, `name`, `doc`, `id`, and in `mentions` the ids of the types
 * that it names. A type that is not exported, but named by an export, goes with the entry point in whose folder it lies.
 */
export function readEntryPoints(root = ROOT) {
  const { name, exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const files = Object.entries(exports)
    .filter(([, target]) => target.types)
    .map(([path, { types }]) => ({ specifier: name + path.slice(1), file: join(root, types) }));

  const api = new API({ cwd: root });
  try {
    const rootFiles = files.map(({ file }) => file);
    const snapshot = api.createSnapshot({ createPrograms: [{ rootFiles, compilerOptions: COMPILER_OPTIONS }] });
    const [{ checker }] = snapshot.getProjects();
    const exported = files.map(({ file }) => exportsOf(checker, file));
    const reader = new EntryReader(checker, new Set(exported.flat().map(({ symbol }) => symbol)));
    const entryPoints = files.map(({ specifier }, place) => ({
      specifier,
      entries: reader.entriesOf(exported[place]),
    }));
    for (const { entry, path } of reader.unexportedEntries()) {
      const isBeside = ({ file }, place) => place > 0 && path.includes(`/dist/${basename(dirname(file))}/`);
      entryPoints[Math.max(files.findIndex(isBeside), 0)].entries.push(entry);
    }
    return entryPoints;
  } finally {
    api.close();
  }
}

function exportsOf(checker, file) {
  return checker.getExportsOfModule(checker.getSymbolOfSourceFile(file)).map((symbol) => ({
    name: symbol.name,
    symbol: symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  }));
}

class EntryReader {
  #checker;
  #printer;
  #exported;
  #unexported = new Set();

  constructor(checker, exported) {
    this.#checker = checker;
    this.#printer = new TypePrinter(checker, exported);
    this.#exported = exported;
  }

  entriesOf(exported) {
    return exported.map(({ name, symbol }) => this.#entryOf(name, symbol));
  }

  /** The types that the entries so far have named, and those that these name in turn. */
  *unexportedEntries() {
    for (const symbol of this.#unexported) {
      yield { entry: this.#entryOf(symbol.name, symbol), path: symbol.declarations[0].path };
    }
  }

  #entryOf(name, symbol) {
    const content = this.#contentOf(name, symbol);
    const mentions = this.#printer.takeMentions();
    for (const mention of mentions) if (!this.#exported.has(mention)) this.#unexported.add(mention);
    return { name, id: symbol.id, doc: this.#docOf(symbol), ...content, mentions: mentions.map(({ id }) => id) };
  }

  #docOf(symbol) {
    const errors = symbol.getJsDocTags(this.#checker).filter(({ name }) => name === "throws");
    return [symbol.getDocumentationComment(this.#checker), ...errors.map(({ text }) => `Throws ${text}`)]
      .filter(Boolean)
      .join("\n\n");
  }

  #contentOf(name, symbol) {
    if (!(symbol.flags & SymbolFlags.Type)) return this.#function(name, this.#checker.getTypeOfSymbol(symbol));
    const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
    if (symbol.flags & SymbolFlags.Class) {
      const [base] = type.getBaseTypes().map((other) => other.getSymbol().name);
      const isError = type.getProperty("stack") !== undefined;
      const isListed = (member) => !isError || (member.name !== "name" && member.getParent() === symbol);
      return { kind: isError ? "error" : "class", base, members: this.#membersOf(type, isListed) };
    }
    if ((this.#isRecord(type) && type.getIndexInfos().length === 0) || symbol.flags & SymbolFlags.Interface) {
      return { kind: "type", members: this.#membersOf(type) };
    }
    return { kind: "type", definition: this.#printer.definition(symbol), members: [] };
  }

  #function(name, type) {
    const signatures = type.getCallSignatures();
    const options = signatures
      .flatMap((signature) => signature.getParameters())
      .filter((parameter) => parameterName(parameter) === "options")
      .map((parameter) => this.#checker.getTypeOfSymbol(parameter).getNonNullableType());
    const results = signatures.map((signature) => this.#awaited(signature.getReturnType()));
    return {
      kind: "function",
      calls: this.#callsOf(name, signatures),
      options: this.#tableOf(options),
      result: this.#tableOf(results),
    };
  }

  #awaited(type) {
    return type.getSymbol()?.name === "Promise" ? this.#checker.getTypeArguments(type)[0] : type;
  }

  #callsOf(name, signatures) {
    return [...new Set(signatures.map((signature) => name + this.#printer.signature(signature)))];
  }

  /** The fields of all overloads and choices together. `id` is that of the type which has them all, if there is one. */
  #tableOf(types) {
    const bounds = types.map((type) => this.#checker.getBaseConstraintOfType(type) ?? type);
    const records = bounds
      .flatMap((type) => (type.isUnionType() ? type.getTypes() : type))
      .filter((type) => this.#isRecord(type));
    const lists = records.map((type) => this.#membersOf(type));
    const fields = new Map();
    for (const field of lists.flat()) {
      const isNeeded = (list) => list.some(({ name, optional }) => name === field.name && !optional);
      if (!fields.get(field.name)?.doc) fields.set(field.name, { ...field, optional: !lists.every(isNeeded) });
    }
    if (fields.size === 0) return undefined;
    const named = [
      ...records.filter((_, place) => lists[place].length === fields.size),
      ...types.filter((type) => type.isConditionalType()),
    ];
    const symbol = named.map((type) => this.#printer.nameOf(type)).find((name) => this.#exported.has(name));
    return { id: symbol?.id, doc: symbol && this.#docOf(symbol), fields: [...fields.values()] };
  }

  #isRecord(type) {
    if (type.isIntersectionType()) return type.getTypes().every((part) => this.#isRecord(part));
    if (!type.isObjectType() || type.getSymbol()?.flags & SymbolFlags.Class) return false;
    const fields = type.getProperties();
    // A mapped type's fields may have no declaration.
    return (
      fields.length > 0 &&
      fields.every((field) => field.declarations.length === 0 || isOwn(field)) &&
      !this.#checker.isArrayLikeType(type)
    );
  }

  #membersOf(type, isListed = () => true) {
    return type
      .getProperties()
      .filter((member) => !COMMON_MEMBERS.test(member.name) && isListed(member))
      .map((member) => {
        const common = { name: member.name, doc: this.#docOf(member) };
        if (!(member.flags & SymbolFlags.Method)) {
          return { ...common, optional: isOptional(member), type: this.#printer.property(member) };
        }
        const signatures = this.#checker.getTypeOfSymbol(member).getNonNullableType().getCallSignatures();
        return { ...common, calls: this.#callsOf(member.name, signatures) };
      });
  }
}
