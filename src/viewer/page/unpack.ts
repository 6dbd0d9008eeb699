import { bytesOf, type TypedArray, typedArrayClass } from "../../dtype.js";
import type { Packed } from "../html/scene.js";
import { textOf } from "./dom.js";

/** Undoes html/blocks.ts. */
export async function unpack<Values extends TypedArray>({ block, dtype, length }: Packed): Promise<Values> {
  const text = atob(textOf(`block-${block}`));
  const deflated = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) deflated[place] = text.charCodeAt(place);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());

  const values = new (typedArrayClass(dtype))(length);
  const [bytes, width] = [bytesOf(values), values.BYTES_PER_ELEMENT];
  for (let plane = 0; plane < width; plane++) {
    for (let place = 0; place < length; place++) bytes[place * width + plane] = planes[plane * length + place];
  }
  return values as Values;
}
