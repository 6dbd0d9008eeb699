// Types as a reader needs them: without type parameters, and without the machinery that works out a result's dtype.
import { ElementFlags, SymbolFlags, TypeFlags } from "typescript/sync";

/** A longer union goes by its name, if it has one. Modes and the like are spelt out for longer. */
const MOST_CHOICES = { types: 5, texts: 8 };
const LONGEST_OPTIONS = 60;

/** ambient.d.ts only declares the platform's own types once more. */
const FOREIGN_PATH = /\/node_modules\/|^bundled:|\/ambient\.d\.ts$/;

export const isOwn = (symbol) => symbol.declarations.some(({ path }) => !FOREIGN_PATH.test(path));

export function isOptional(symbol) {
  return (symbol.flags & SymbolFlags.Optional) !== 0;
}

function listOf(item) {
  return / [|&=]/.test(item) ? `(${item})[]` : `${item}[]`;
}

export class TypePrinter {
  #checker;
  #exported;
  #longUnions = [];
  #open = new Set();
  #mentions = new Set();

  /** `exported` has the symbols of all public types. */
  constructor(checker, exported) {
    this.#checker = checker;
    this.#exported = exported;
    this.#longUnions = [...exported]
      .filter((symbol) => symbol.flags & SymbolFlags.TypeAlias)
      .map((symbol) => ({ symbol, choices: this.#choicesOf(checker.getDeclaredTypeOfSymbol(symbol)) }))
      .filter(({ choices }) => choices.length > MOST_CHOICES[choices[0].startsWith('"') ? "texts" : "types"])
      .sort((a, b) => b.choices.length - a.choices.length);
    this.#mentions.clear();
  }

  /** The symbols of our own that were printed by name since the last call. */
  takeMentions() {
    const mentions = [...this.#mentions];
    this.#mentions.clear();
    return mentions;
  }

  /** The class, interface or alias of our own that an object type is known by. */
  nameOf(type) {
    const symbol = type.getAliasSymbol() ?? type.getSymbol();
    const kinds = SymbolFlags.Class | SymbolFlags.Interface | SymbolFlags.TypeAlias;
    return symbol && symbol.flags & kinds && isOwn(symbol) ? symbol : undefined;
  }

  /** What an alias stands for, as a list of choices. */
  definition(symbol) {
    const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
    this.#open.add(type);
    const isUnion = (this.#boundOf(type) ?? type).isUnionType();
    const choices = isUnion ? this.#union(type, { except: symbol }) : [this.#structure(type)];
    this.#open.delete(type);
    return choices;
  }

  property(symbol) {
    return this.#print(this.#checker.getTypeOfSymbol(symbol), isOptional(symbol));
  }

  /** The parameters in brackets, `separator`, and the result. */
  signature(signature, separator = ": ") {
    const parameters = signature.getParameters().map((symbol) => {
      const { dotDotDotToken, questionToken } = symbol.valueDeclaration?.resolve() ?? {};
      const type = this.#checker.getTypeOfSymbol(symbol);
      const name = `${dotDotDotToken ? "..." : ""}${parameterName(symbol)}${questionToken ? "?" : ""}`;
      if (dotDotDotToken && !this.#checker.isArrayType(type)) return name;
      const text = this.#print(type, Boolean(questionToken));
      // A function's options have a table below it.
      return name.startsWith("options") && text.length > LONGEST_OPTIONS ? name : `${name}: ${text}`;
    });
    return `(${parameters.join(", ")})${separator}${this.#print(signature.getReturnType())}`;
  }

  #print(type, optional = false) {
    const name = this.nameOf(type);
    const isRecursive = this.#open.has(type);
    if (isRecursive) return name ? this.#mention(name) : "…";
    if (name && this.#goesByName(type, name)) return this.#mention(name) + this.#fixedDType(type);
    this.#open.add(type);
    const text = type.isUnionType() ? this.#union(type, { optional }).join(" | ") : this.#structure(type);
    this.#open.delete(type);
    return text;
  }

  #goesByName(type, name) {
    if (name.flags & (SymbolFlags.Class | SymbolFlags.Interface)) return true;
    const isFewLiterals = type.isUnionType() && type.getTypes().every((choice) => choice.isLiteralType());
    return this.#exported.has(name) && !isFewLiterals;
  }

  #mention(symbol) {
    this.#mentions.add(symbol);
    return symbol.name;
  }

  /** `NDArray<"int32">` says something, where `NDArray<D>` does not. */
  #fixedDType(type) {
    const [first] = type.isTypeReference() ? this.#checker.getTypeArguments(type) : [];
    return first?.isStringLiteralType() ? `<"${first.value}">` : "";
  }

  #choicesOf(type) {
    const whole = this.#boundOf(type) ?? type;
    const choices = whole.isUnionType() ? whole.getTypes() : [];
    const isBoolean = choices.filter((choice) => choice.isBooleanLiteralType()).length === 2;
    const texts = choices.flatMap((choice) => {
      if (isBoolean && choice.isBooleanLiteralType()) return "boolean";
      const bound = this.#boundOf(choice);
      return bound?.isUnionType() && !this.nameOf(choice) ? this.#choicesOf(bound) : this.#print(choice);
    });
    return texts.length > 0 ? [...new Set(texts)] : ["unknown"];
  }

  #union(type, { optional, except }) {
    let choices = this.#choicesOf(type).filter((text) => !(optional && text === "undefined"));
    for (const { symbol, choices: named } of this.#longUnions) {
      if (symbol === except || !named.every((text) => choices.includes(text))) continue;
      choices = [this.#mention(symbol), ...choices.filter((text) => !named.includes(text))];
    }
    const isNothing = (text) => text === "undefined" || text === "null";
    return choices
      .sort((a, b) => isNothing(a) - isNothing(b))
      .map((text) => (choices.length > 1 && /^\(.*\) => /.test(text) ? `(${text})` : text));
  }

  /** What a type parameter, or a type that is worked out from one, may be. */
  #boundOf(type) {
    const isOpen = type.flags & TypeFlags.Instantiable && !type.isTemplateLiteralType();
    return isOpen ? (this.#checker.getBaseConstraintOfType(type) ?? this.#checker.getUnknownType()) : undefined;
  }

  #structure(type) {
    const checker = this.#checker;
    if (type.isIntersectionType()) {
      const parts = type.getTypes().filter((part) => !part.isConditionalType());
      const texts = parts.map((part) => this.#print(part)).filter((text) => text !== "object");
      return texts.join(" & ") || "object";
    }
    const bound = this.#boundOf(type);
    if (bound) return this.#print(bound);
    if (!type.isObjectType()) return checker.typeToString(type);

    const items = type.isTypeReference() ? checker.getTypeArguments(type).map((item) => this.#print(item)) : [];
    if (checker.isTupleType(type)) return this.#tuple(type, items);
    if (checker.isArrayType(type)) return listOf(items[0]);
    if (type.isMappedType() && type.getProperty("every")) return "list";
    const symbol = type.getSymbol();
    if (symbol && symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface)) {
      const hasItems = items.length > 0 && !symbol.name.endsWith("Array");
      return hasItems ? `${symbol.name}<${items[0]}>` : symbol.name;
    }
    const [call] = type.getCallSignatures();
    return call ? this.signature(call, " => ") : this.#record(type);
  }

  #tuple(type, items) {
    const { elementFlags } = type.getTarget();
    const isRest = (place) => elementFlags[place] & ElementFlags.Variable;
    const isLeftOut = (place) => elementFlags[place] & ElementFlags.Optional;
    const texts = elementFlags.map((_, place) => {
      if (isRest(place)) return `...${listOf(items[place])}`;
      return isLeftOut(place) ? `(${items[place].replace(" | undefined", "")})?` : items[place];
    });
    return `[${texts.join(", ")}]`;
  }

  #record(type) {
    const members = [
      ...type.getProperties().map((field) => `${field.name}${isOptional(field) ? "?" : ""}: ${this.property(field)}`),
      ...type.getIndexInfos().map(({ valueType }) => `[name]: ${this.#print(valueType)}`),
    ];
    if (members.length > 0) return `{ ${members.join(", ")} }`;
    // What `Omit` leaves of a type is not known while its keys are a type parameter.
    const [source] = type.getAliasTypeArguments();
    return source ? this.#print(source) : "object";
  }
}

/** A parameter that is taken apart where it is declared has no name. */
export function parameterName({ name }) {
  return name.startsWith("__") ? "options" : name;
}
