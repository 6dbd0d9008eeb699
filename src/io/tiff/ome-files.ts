// The files over which an OME-TIFF is spread.
import { type ByteSource, readBytes, readRest } from "../byte-source.js";
import { type Folder, withinPart } from "../folder.js";
import { damaged, FormatError, quote } from "../format-error.js";
import { type Directory, MAX_TEXT_BYTES, readDirectories } from "./directory.js";
import { type OmeImage, parseOme, type Run } from "./ome-xml.js";
import { readElement, scanTags } from "./xml.js";

/** Each file may repeat the description of all, so only its start is searched for the file's UUID. */
const ID_SEARCH_BYTES = 2 ** 12;

interface OmeFiles {
  images: OmeImage[];
  /** Whether a run lies in the file that was opened. */
  isOwn(run: Run): boolean;
  directoriesOf(run: Run): Promise<Directory[]>;
}

async function findBeside(folder: Folder | undefined, name: string): Promise<ByteSource> {
  const source = await folder?.file(name.replace(/^.*[/\\]/s, ""));
  if (source) return source;
  const problem = folder ? "does not lie beside it" : "can be found only if this one is opened by its path";
  throw new FormatError(`this is part of a multi-file OME-TIFF, and the part ${quote(name)} ${problem}.`);
}

async function readMetadataFile(source: ByteSource): Promise<string> {
  const start = String.fromCharCode(...(await readBytes(source, 0, 2, "the start")));
  if (start === "II" || start === "MM") return await (await readDirectories(source))[0].description();
  if (source.size > MAX_TEXT_BYTES) throw damaged(`its OME-XML is ${source.size} bytes long`);
  return new TextDecoder().decode(await readRest(source, 0));
}

async function readOtherFile(source: ByteSource, name: string, expectedId: string | undefined): Promise<Directory[]> {
  const directories = await readDirectories(source, name);
  const [root] = scanTags(await directories[0].text("ImageDescription", ID_SEARCH_BYTES));
  const id = root && readElement(root).attributes.get("UUID");
  if (id && expectedId && id !== expectedId) throw new FormatError("its UUID shows that it is of another image.");
  return directories;
}

export async function findOmeFiles(own: Directory[], description: string, folder?: Folder): Promise<OmeFiles> {
  const { id, metadataFile, images: ownImages } = parseOme(description);
  let images = ownImages;
  if (metadataFile !== undefined) {
    const source = await findBeside(folder, metadataFile);
    images = await withinPart(metadataFile, async () => parseOme(await readMetadataFile(source)).images);
  }
  if (images.length === 0) throw damaged("its OME-XML describes no pixels");

  // A single file is often renamed, and may state no UUID of its own.
  const named = new Set<string | undefined>();
  for (const { runs } of images) for (const { fileId, fileName } of runs) named.add(fileName ?? fileId);
  function isOwn({ fileId, fileName }: Run): boolean {
    if (fileId === undefined && fileName === undefined) return metadataFile === undefined;
    return id !== undefined && fileId !== undefined ? fileId === id : named.size === 1;
  }
  const others = new Map<string, Directory[]>();
  async function directoriesOf(run: Run): Promise<Directory[]> {
    if (isOwn(run)) return own;
    const name = run.fileName ?? (run.fileId === undefined ? metadataFile : undefined);
    if (name === undefined) throw damaged("its OME-XML places planes in another file, which it does not name");
    let directories = others.get(name);
    if (!directories) {
      const source = await findBeside(folder, name);
      directories = await withinPart(name, () => readOtherFile(source, name, run.fileId));
      others.set(name, directories);
    }
    return directories;
  }
  return { images, isOwn, directoriesOf };
}
