import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { typedArrayClass } from "../../dist/dtype.js";

/** The scene of a viewer's page, and `unpack` for its arrays. */
export function readPage(path) {
  const html = readFileSync(path, "utf8");
  const contentOf = (id) => {
    const start = html.indexOf(">", html.indexOf(`<script id="${id}"`)) + 1;
    return html.slice(start, html.indexOf("</script>", start));
  };
  const unpack = ({ block, dtype, length }) => {
    const planes = inflateSync(Buffer.from(contentOf(`block-${block}`), "base64"));
    const width = planes.length / length;
    const bytes = new Uint8Array(planes.length).map((_, at) => planes[(at % width) * length + Math.floor(at / width)]);
    return new (typedArrayClass(dtype))(bytes.buffer);
  };
  return { ...JSON.parse(contentOf("scene")), html, unpack };
}
