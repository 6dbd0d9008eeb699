/** A transform of any length as a convolution with a chirp (Bluestein, IEEE Trans. Audio Electroacoust. 18(4), 1970). */
import { libraryKernel } from "../array/kernel.js";
import type { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import type { In, Out } from "../compiler/language.js";
import type { ComplexType } from "../dtype.js";
import { paddedLength } from "./factors.js";
import { type LineTransform, runPasses } from "./passes.js";
import { cachedTable } from "./table-cache.js";
import { chirpTable } from "./tables.js";

const wrapChirp = libraryKernel(function wrapChirp(k, chirp: In<ComplexType>, filter: Out<ComplexType>) {
  const [position] = k.index;
  const distance = Math.min(position, filter.length - position);
  if (distance < chirp.length) filter[position] = { re: chirp[distance].re, im: -chirp[distance].im };
  else filter[position] = { re: 0, im: 0 };
});

function filterSpectrum(work: Workspace, chirp: View<ComplexType>, sign: number, length: number): View<ComplexType> {
  const { dtype } = chirp;
  return cachedTable(work, `filter ${sign * chirp.size}`, dtype, length, (table) => {
    wrapChirp.launch([length], chirp, table);
    const line = table.with([1, length, 1]);
    runPasses(work, line, line, { dtype, length, sign: 1, scale: 1 / length, sourceCount: length });
  });
}

/** The source may be the target. */
export function runBluestein(work: Workspace, source: View, target: View, transform: LineTransform): void {
  const { dtype, sign, scale, sourceCount, reads, writes } = transform;
  const [outer, , inner] = source.shape;
  const length = paddedLength(2 * transform.length - 1);
  const chirp = chirpTable(work, transform.length, sign, dtype);
  const after = filterSpectrum(work, chirp, sign, length);
  using product = work.empty([outer, length, inner], dtype);
  const spectra = product.viewFor(work.operation);
  runPasses(work, source, spectra, { dtype, length, sign: 1, scale: 1, sourceCount, reads, before: chirp, after });
  runPasses(work, spectra, target, { dtype, length, sign: -1, scale, sourceCount: length, writes, after: chirp });
}
