// OME-XML, as far as it says which page of which file holds which plane.
import { damaged, unsupported } from "../format-error.js";
import { readElement, scanTags, type XmlElement, type XmlTag } from "./xml.js";

/** A TiffData element: planes that lie in consecutive pages of one file. */
export interface Run extends XmlTag {
  /** Both are absent for the file that holds the XML. */
  fileId?: string;
  fileName?: string;
}

export interface OmeImage {
  pixels: XmlTag;
  runs: Run[];
}

interface OmeDocument {
  /** The UUID of the file that it came from. */
  id: string | undefined;
  /** The file that describes the images, if this one does not. */
  metadataFile: string | undefined;
  images: OmeImage[];
}

export function isOme(description: string): boolean {
  return /^\s*</.test(description) && /<(\w+:)?OME[\s>]/.test(description);
}

export function readInteger({ name, attributes }: XmlElement, key: string, fallback?: number): number {
  const value = Number(attributes.get(key) ?? fallback);
  if (!Number.isSafeInteger(value) || value < 0) throw damaged(`its OME-XML has no valid ${key} in ${name}`);
  return value;
}

export function parseOme(xml: string): OmeDocument {
  const document: OmeDocument = { id: undefined, metadataFile: undefined, images: [] };
  for (const tag of scanTags(xml)) {
    const { name, rest } = tag;
    const runs = document.images.at(-1)?.runs;
    if (name === "OME") document.id ??= readElement(tag).attributes.get("UUID");
    else if (name === "BinaryOnly") document.metadataFile = readElement(tag).attributes.get("MetadataFile");
    else if (name === "Pixels") document.images.push({ pixels: tag, runs: [] });
    else if (name === "TiffData") runs?.push({ name: "TiffData", rest, fileId: undefined, fileName: undefined });
    else if (name === "UUID" && runs?.length) {
      const { attributes, text } = readElement(tag);
      Object.assign(runs[runs.length - 1], { fileId: text || undefined, fileName: attributes.get("FileName") });
    } else if (name.startsWith("ModuloAlong")) throw unsupported("OME-TIFF with extra axes (Modulo annotations)");
  }
  // Beside images with pages, one without any is only described.
  if (document.images.length > 1) document.images = document.images.filter(({ runs }) => runs.length > 0);
  return document;
}
