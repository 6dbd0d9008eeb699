// A TIFF that says nothing about how its pages relate.
import { unsupported } from "../format-error.js";
import type { Directory } from "./directory.js";
import { readAlikePages } from "./pages.js";
import { readResolution } from "./resolution.js";
import { type Stack, stackAxes, type TiffFile } from "./stack.js";

/** These keep their axes in private tags. Taken as plain pages, they would lose planes or mix channels into z. */
async function vendorFormat(directory: Directory, description: string): Promise<string | undefined> {
  if (directory.count("ZeissLsmInfo") > 0) return "Zeiss LSM";
  if (directory.count("MetaMorphPlanes") > 1) return "MetaMorph STK";
  if (directory.count("FluoViewHeader") > 0) return "Olympus FluoView";
  if (directory.count("HamamatsuNdpi") > 0) return "Hamamatsu NDPI";
  if (/^(state|scanimage)\./.test(description) || (await directory.text("Software")).startsWith("SI.")) {
    return "ScanImage";
  }
  return undefined;
}

export async function readPlainStack({ fullSize, first, description }: TiffFile): Promise<Stack> {
  const vendor = await vendorFormat(fullSize[0], description);
  if (vendor) throw unsupported(`the ${vendor} variant of TIFF`, "Open it in Fiji and save it as TIFF.");
  const pages = await readAlikePages(fullSize, first);
  const lengths = { Z: { value: undefined, unit: undefined }, ...(await readResolution(fullSize[0])) };
  return { pages, ...stackAxes([["Z", pages.length]], first), lengths };
}
