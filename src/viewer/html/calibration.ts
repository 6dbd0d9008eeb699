/** One unit for all volumes of a page. */
import { calibrate, unitSymbol } from "../../io/calibration.js";
import { sameShape } from "../../shape.js";
import type { Content, Volume } from "./content.js";
import type { Triple } from "./scene.js";

export interface Calibration {
  readonly unit: string | undefined;
  spacingOf(volume: Volume): Triple;
}

/** The first calibrated volume gives the unit. One without a calibration takes that of another, at best of its size. */
export function shareCalibration({ volumes, notes }: Content): Calibration {
  const calibrated = volumes.filter(({ spacing }) => spacing);
  const unit = calibrated.length > 0 ? unitSymbol(calibrated.find(({ unit }) => unit)?.unit ?? "") : undefined;
  const spacingOf = (volume: Volume): Triple => {
    const twin = volume.spacing ? volume : calibrated.find(({ size }) => sameShape(size, volume.size));
    const model = twin ?? calibrated[0];
    if (!model?.spacing) return [1, 1, 1];
    if (!twin) notes.add(`${volume.name} has no calibration, and is shown with that of ${model.name}.`);
    const factor = calibrate("YX", { Y: { value: 1, unit: model.unit }, X: { value: 1, unit } }).spacing?.[0];
    if (!factor && model.unit && unitSymbol(model.unit) !== unit) {
      notes.add(`${model.name} is calibrated in ${model.unit}, which is taken for ${unit}.`);
    }
    return model.spacing.map((length) => length * (factor ?? 1));
  };
  return { unit, spacingOf };
}
