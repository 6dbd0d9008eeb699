// As much XML as OME-TIFF needs: the start tags in document order, without their nesting.

export interface XmlElement {
  /** Without a namespace prefix. */
  name: string;
  attributes: Map<string, string>;
  /** The text up to the next tag. */
  text: string;
}

/** An element whose attributes and text have not been read. A document may have very many, so only these are kept. */
export interface XmlTag {
  name: string;
  /** All from the name to the next tag. */
  rest: string;
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function unescapeXml(text: string): string {
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(\d+|x[\da-fA-F]+));/g, (reference, name, number) => {
    if (name) return ENTITIES[name];
    const code = Number(`0${number}`);
    return code <= 0x10ffff ? String.fromCodePoint(code) : reference;
  });
}

/** The result is ASCII, as TIFF wants its text. */
export function escapeXml(text: string): string {
  return text.replace(/[^ -~]|[&<>"']/gu, (character) => `&#${character.codePointAt(0)};`);
}

export function* scanTags(xml: string): Generator<XmlTag> {
  const markup = xml.replace(/<!--[\s\S]*?(?:-->|$)|<!\[CDATA\[[\s\S]*?(?:\]\]>|$)/g, "");
  for (const [, name, rest] of markup.matchAll(/<(?:[\w.-]+:)?([\w.-]+)([^<]*)/g)) yield { name, rest };
}

export function readElement({ name, rest }: XmlTag): XmlElement {
  const attributes = new Map<string, string>();
  let end = 0;
  for (const [whole, key, doubleQuoted, singleQuoted] of rest.matchAll(
    /\s+([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/gy,
  )) {
    attributes.set(key, unescapeXml(doubleQuoted ?? singleQuoted));
    end += whole.length;
  }
  return { name, attributes, text: unescapeXml(rest.slice(rest.indexOf(">", end) + 1).trim()) };
}
