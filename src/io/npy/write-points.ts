import { ArgumentError } from "../../errors.js";
import type { CheckedCloud } from "../checked-cloud.js";
import { asciiName, respell } from "../column-names.js";
import { encodeColumns } from "../records.js";
import { descrOf, encodeNpyHeader, MAX_HEADER_BYTES } from "./header.js";

/** Positions alone are an [n, 3] array. With attributes it is a structured array, which keeps their names and types. */
export function encodeNpyPoints(cloud: CheckedCloud, _encoding: string, losses: string[]): Iterable<Uint8Array> {
  const { count } = cloud;
  const columns = respell(cloud.columns, losses, (name) => asciiName(name, /[^ -~]|['\\]/gu));
  const fields = columns.map(
    ({ name, dtype, width }) => `('${name}', '${descrOf(dtype)}'${width > 1 ? `, (${width},)` : ""})`,
  );
  const header =
    columns.length === 3
      ? encodeNpyHeader(descrOf(columns[0].dtype), [count, 3])
      : encodeNpyHeader(`[${fields.join(", ")}]`, [count]);
  if (header.length > MAX_HEADER_BYTES) {
    const expected = "few enough for a .npy header of 64 KiB";
    throw new ArgumentError("writePoints", {
      argument: "attributes",
      expected,
      received: `${columns.length - 3} of them`,
    });
  }
  return (function* () {
    yield header;
    yield* encodeColumns(count, columns);
  })();
}
