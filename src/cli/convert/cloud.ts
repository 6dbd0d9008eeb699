import { readPoints } from "../../io/read-points.js";
import { checkPointsPath, listPointLosses, writePoints } from "../../io/write-points.js";
import { describeCount } from "../output.js";
import { targetAt } from "../output-file.js";
import { Progress } from "../progress.js";
import { type Conversion, type ConvertFlags, inFlagTerms } from "./conversion.js";

export async function convertCloud(input: string, output: string, flags: ConvertFlags): Promise<Conversion> {
  const { encoding } = flags;
  inFlagTerms(input, () => checkPointsPath(output, encoding));
  const target = targetAt(output, undefined, [input], flags);
  await target.check();
  using progress = new Progress(input, ["read", "write"]);
  const cloud = await readPoints(input);
  progress.begin("write");
  const losses = inFlagTerms(input, () => listPointLosses(output, cloud));
  const warnings = losses.length > 0 ? [`${output} has no place for ${losses.join(", ")}.`] : [];
  for (const warning of warnings) progress.warn(warning);
  await target.write((path) => writePoints(path, cloud, { encoding }));
  return { summary: describeCount(cloud.count, "point"), facts: { count: cloud.count }, warnings };
}
