/** What backslashes mean in strings, templates and names. */
import { LINE_BREAK } from "./tokenizer.js";

const ESCAPE = /\\(?:u\{(\w+)\}|u(\w{4})|x(\w\w)|([0-3][0-7]{0,2}|[4-7][0-7]?)|(\r\n|.))/gs;
const CONTROL_CHARACTERS: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const TEMPLATE_ESCAPE = /\\(?:u\{0*(?:10|\p{AHex})?\p{AHex}{1,4}\}|u\p{AHex}{4}|x\p{AHex}{2}|0(?!\d)|[^ux\d])/gu;

export function decodeEscapes(raw: string): string {
  if (!raw.includes("\\")) return raw;
  return raw.replace(ESCAPE, (_, point?: string, unit?: string, byte?: string, octal?: string, other = "") => {
    const hexadecimal = point ?? unit ?? byte;
    if (hexadecimal) return String.fromCodePoint(Number.parseInt(hexadecimal, 16));
    if (octal) return String.fromCodePoint(Number.parseInt(octal, 8));
    return LINE_BREAK.test(other) ? "" : (CONTROL_CHARACTERS[other] ?? other);
  });
}

/** Null for the malformed escapes that a tagged template may hold. */
export function decodeTemplateText(raw: string): string | null {
  return raw.replace(TEMPLATE_ESCAPE, "").includes("\\") ? null : decodeEscapes(raw);
}
