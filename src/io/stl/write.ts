import type { NumberArray } from "../columns.js";
import type { Geometry } from "../geometry.js";
import { encodeRecords } from "../records.js";

const TITLE_BYTES = 80;
/** A normal and three corners in float32, and two spare bytes. */
const FACET_BYTES = 50;

/** The pieces of a binary STL file. A facet's normal follows from its corners, and is 0 if they span no area. */
export function* encodeStl({ columns }: Geometry, faces: NumberArray): Generator<Uint8Array> {
  const header = new Uint8Array(TITLE_BYTES + 4);
  // A title that starts with "solid" would be taken for the text format.
  new TextEncoder().encodeInto("Binary STL by voxkiln", header);
  new DataView(header.buffer).setUint32(TITLE_BYTES, faces.length / 3, true);
  yield header;

  const facet = new Float64Array(12);
  const side = (corner: number, axis: number): number => facet[3 + 3 * corner + (axis % 3)] - facet[3 + (axis % 3)];
  yield* encodeRecords(faces.length / 3, FACET_BYTES, (view, first, end) => {
    for (let face = first, offset = 0; face < end; face++, offset += FACET_BYTES) {
      for (let corner = 0; corner < 3; corner++)
        for (let axis = 0; axis < 3; axis++)
          facet[3 + 3 * corner + axis] = columns[axis].values[faces[3 * face + corner]] as number;
      for (let axis = 0; axis < 3; axis++)
        facet[axis] = side(1, axis + 1) * side(2, axis + 2) - side(1, axis + 2) * side(2, axis + 1);
      const length = Math.sqrt(facet[0] ** 2 + facet[1] ** 2 + facet[2] ** 2) || 1;
      for (let place = 0; place < 12; place++)
        view.setFloat32(offset + 4 * place, place < 3 ? facet[place] / length : facet[place], true);
    }
  });
}
