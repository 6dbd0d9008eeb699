import type { ByteSource } from "../byte-source.js";
import { calibrate } from "../calibration.js";
import { storedInPlanes } from "../planes.js";
import type { StoredImage } from "../stored-image.js";
import { readDirectories } from "./directory.js";
import { isImageJ, readImageJStack } from "./imagej.js";
import { isOme, readOmeStack } from "./ome.js";
import { readPage } from "./page.js";
import { withoutPreviews } from "./pages.js";
import { planeSize, readPlanes } from "./pixels.js";
import { readPlainStack } from "./plain.js";
import { parseShaped, readShapedStack } from "./shaped.js";
import type { Stack, TiffFile } from "./stack.js";

function readStack(file: TiffFile): Promise<Stack> {
  if (isOme(file.description)) return readOmeStack(file);
  if (isImageJ(file.description)) return readImageJStack(file);
  const shaped = parseShaped(file.description);
  return shaped ? readShapedStack(file, shaped) : readPlainStack(file);
}

export async function openTiff(source: ByteSource): Promise<StoredImage> {
  const directories = await readDirectories(source);
  const fullSize = await withoutPreviews(directories);
  const first = await readPage(source, fullSize[0]);
  const description = await fullSize[0].text("ImageDescription");
  const { pages, shape, axes, lengths } = await readStack({ source, directories, fullSize, first, description });
  const header = { shape, dtype: first.dtype, axes, ...calibrate(axes, lengths) };
  return storedInPlanes(header, planeSize(first), (planes, target) => readPlanes(source, pages, planes, target));
}
