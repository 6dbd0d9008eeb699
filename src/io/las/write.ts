import type { CheckedCloud } from "../checked-cloud.js";
import { asciiName, respell } from "../column-names.js";
import { type Column, columnOf, type NumberArray, rowBytes, splitColumn } from "../columns.js";
import { encodeColumns } from "../records.js";
import { describeExtraFields, EXTRA_NAME_BYTES, MOST_EXTRA_FIELDS } from "./extra-bytes.js";
import { BYTE_COLOURS, NO_POSITION } from "./own-marks.js";
import { POINT_FORMATS } from "./point-formats.js";
import { MILLIMETRE, quantise } from "./quantise.js";
import { settingsFor } from "./settings.js";
import { FieldFiller } from "./standard-fields.js";
import { encodeLasFrame } from "./write-header.js";

export function encodeLas(cloud: CheckedCloud, _encoding: string, losses: string[]): Iterable<Uint8Array> {
  const { count } = cloud;
  const settings = settingsFor(cloud);
  const coordinates = cloud.columns.slice(0, 3).map(({ values }) => values as NumberArray);
  const missing = new Uint8Array(count);
  for (const values of coordinates)
    for (let row = 0; row < count; row++) if (!Number.isFinite(values[row])) missing[row] = 1;
  const axes = coordinates.map((values, axis) =>
    quantise(values, missing, settings.scale?.[axis], settings.offset?.[axis]),
  );
  const step = Math.max(...axes.map(({ scale, isRounded }) => (isRounded ? Math.abs(scale) : 0)));
  if (step > MILLIMETRE) losses.push(`digits of the positions below ${step}`);

  const filler = new FieldFiller(cloud.columns.slice(3), missing);
  const standard = POINT_FORMATS[settings.pointFormat].fields.map((field, axis) =>
    axis < 3 ? columnOf(field.name, axes[axis].integers) : filler.fill(field),
  );
  const extra = extraColumns(
    [...(missing.includes(1) ? [columnOf(NO_POSITION, missing)] : []), ...filler.rest],
    losses,
  );
  const columns = [...standard, ...extra];
  const records = [
    ...settings.records,
    ...(extra.length > 0 ? [describeExtraFields(extra)] : []),
    ...(filler.hasByteColours ? [BYTE_COLOURS] : []),
  ];
  const [before, after] = encodeLasFrame(
    { ...settings, records, scale: axes.map(({ scale }) => scale), offset: axes.map(({ offset }) => offset) },
    {
      count,
      recordLength: rowBytes(columns),
      bounds: axes.map(({ bounds }) => bounds),
      countByReturn: filler.countByReturn,
    },
  );
  return (function* () {
    yield* before;
    yield* encodeColumns(count, columns);
    yield* after;
  })();
}

function extraColumns(attributes: readonly Column[], losses: string[]): Column[] {
  const columns: Column[] = [];
  for (const attribute of attributes) {
    if (columns.length + attribute.width > MOST_EXTRA_FIELDS) losses.push(`the attribute ${attribute.name}`);
    else columns.push(...splitColumn(attribute));
  }
  // A name that is cut leaves room for a number that sets it apart.
  const shorten = (name: string): string =>
    name.length > EXTRA_NAME_BYTES ? name.slice(0, EXTRA_NAME_BYTES - 4) : name;
  return respell(columns, losses, (name) => shorten(asciiName(name, /[^ -~]/gu)));
}
