// Describes all that users can name, a line for each. `node test/package/surface.js` prints the lines.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

export const withoutTypeScript = !existsSync(join(root, "node_modules", "typescript")) && "TypeScript is not installed";
const { API, SymbolFlags, TypeFlags } = withoutTypeScript ? {} : await import("typescript/sync");

/** Each entry point's name, and the path of its declarations. */
export const ENTRY_POINTS = Object.entries(manifest.exports)
  .filter(([, target]) => target.types)
  .map(([path, { types }]) => [manifest.name + path.slice(1), join(root, types)]);

const line = (subject, parts) => (parts.length > 0 ? `${subject}: ${[...new Set(parts)].sort().join(" ")}` : subject);
const isOurs = (symbol) => !symbol.declarations.some(({ path }) => /[\\/]lib\.[\w.]+\.d\.ts$/.test(path));
const isPublic = (member) => isOurs(member) && !member.name.includes("#");
const hasOwnLine = (type) => type.getSymbol()?.flags & (SymbolFlags.Class | SymbolFlags.Interface);
const isNarrowedClass = (type) =>
  type.flags & TypeFlags.Intersection && type.getTypes().some((part) => part.getSymbol()?.flags & SymbolFlags.Class);

/** The fields of a type, or the strings that it may be. Those of JavaScript's own types are left out. */
function membersOf(checker, type) {
  if (type.flags & TypeFlags.StringLiteral) return [JSON.stringify(type.value)];
  if (type.flags & TypeFlags.Union)
    return type.getTypes().flatMap((choice) => (hasOwnLine(choice) ? [] : membersOf(checker, choice)));
  if (type.flags & TypeFlags.Conditional)
    return [type.getTrueType(), type.getFalseType()].flatMap((choice) =>
      hasOwnLine(choice) ? [] : membersOf(checker, choice),
    );
  if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) return [];
  if (checker.isArrayLikeType(type)) return [];
  return checker
    .getPropertiesOfType(type)
    .filter(isPublic)
    .map(({ name }) => name.replace(/^__@(\w+)@\d+$/, "[$1]"));
}

/** The options and results of a function or method whose types have no name, and so no line of their own. */
function inlineMembersOf(checker, symbol) {
  const awaited = (type) => (type.getSymbol()?.name === "Promise" ? checker.getTypeArguments(type)[0] : type);
  const fieldsOf = (role, type) => {
    const names = hasOwnLine(type) || isNarrowedClass(type) ? [] : membersOf(checker, type);
    return names.filter((name) => /^\w/.test(name)).map((name) => `${role}.${name}`);
  };
  return checker
    .getTypeOfSymbol(symbol)
    .getCallSignatures()
    .flatMap((signature) => [
      ...signature.getParameters().flatMap((one) => fieldsOf(one.name, checker.getTypeOfSymbol(one))),
      ...fieldsOf("result", awaited(signature.getReturnType())),
    ]);
}

function describeExport(checker, entry, exported) {
  const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  const isType = symbol.flags & SymbolFlags.Type;
  const kind = symbol.flags & SymbolFlags.Class ? "class" : isType ? "type" : "function";
  const subject = `${entry} ${kind} ${exported.name}`;
  if (!isType) return line(subject, inlineMembersOf(checker, symbol));
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  const methods = hasOwnLine(type) ? checker.getPropertiesOfType(type).filter(isPublic) : [];
  const inline = methods.flatMap((method) => inlineMembersOf(checker, method).map((name) => `${method.name}(${name})`));
  return line(subject, [...membersOf(checker, type), ...inline]);
}

/** What the declarations of each entry point export. */
export function declaredNames() {
  const api = new API({ cwd: root });
  try {
    const paths = ENTRY_POINTS.map(([, path]) => path);
    const program = api.createProgram(paths, { strict: true, types: [] });
    const { checker } = program.getProject();
    return ENTRY_POINTS.flatMap(([entry, path]) =>
      checker
        .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)))
        .map((exported) => describeExport(checker, entry, exported))
        .sort(),
    );
  } finally {
    api.close();
  }
}

/** The flags of the program and of each command, as their help lists them. */
export function commandFlags() {
  const help = (...words) =>
    execFileSync(process.execPath, [join(root, manifest.bin.voxkiln), ...words, "--help"], { encoding: "utf8" });
  const flagsIn = (text) => [...text.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap((match) => match.slice(1));
  const overview = help();
  const shared = flagsIn(overview).filter(Boolean);
  const [, listing] = overview.match(/^Commands:\n(.*?)\n\n/ms);
  const commands = listing.match(/(?<=^ {2})\w+/gm).filter((name) => name !== "help");
  const ownFlags = (name) => flagsIn(help(name)).filter((flag) => flag && !shared.includes(flag));
  return [line("command", shared), ...commands.sort().map((name) => line(`command ${name}`, ownFlags(name)))];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log([...declaredNames(), ...commandFlags()].join("\n"));
